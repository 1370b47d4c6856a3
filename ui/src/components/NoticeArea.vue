<script setup lang="ts">
/** Messages, drafts that need a decision, and the offer to undo. The page and each dialog have one. */
import { Undo2, X } from '@lucide/vue'
import { computed, onBeforeUnmount } from 'vue'
import { useDrafts } from '@/state/drafts'
import { useNotices } from '@/state/notices'
import { useUndo } from '@/state/undo'
import DraftNotice from './DraftNotice.vue'
import IconButton from './IconButton.vue'

const [notices, undo, drafts] = [useNotices(), useUndo(), useDrafts()]

const area = Symbol()
notices.areas = [...notices.areas, area]
onBeforeUnmount(() => (notices.areas = notices.areas.filter((other) => other !== area)))

const unsaved = computed(() =>
  drafts.all.filter((draft) => draft.theirs !== undefined || draft.failure),
)
</script>

<template>
  <div v-if="notices.areas.at(-1) === area" class="notices" aria-live="polite">
    <DraftNotice v-for="draft in unsaved" :key="draft.key" class="floating" :draft />
    <p v-for="message in notices.messages" :key="message" class="floating row" role="alert">
      <span class="grow">{{ message }}</span>
      <IconButton :icon="X" :label="$t('notices.close')" @click="notices.close(message)" />
    </p>
    <p v-if="undo.latest" class="floating row">
      <span class="grow">{{ undo.latest }}</span>
      <button class="button" title="Ctrl+Z" @click="undo.undoLatest">
        <Undo2 />{{ $t('undo.button') }}
      </button>
      <IconButton :icon="X" :label="$t('notices.close')" @click="undo.forget" />
    </p>
  </div>
</template>

<style scoped>
.notices {
  position: fixed;
  z-index: 30;
  bottom: 16px;
  left: 50%;
  display: flex;
  flex-direction: column;
  gap: 8px;
  align-items: center;
  width: min(560px, 92vw);
  overflow-wrap: anywhere;
  pointer-events: none;
  translate: -50%;
}
.notices > * {
  padding: 6px 6px 6px 14px;
  pointer-events: auto;
}
.notices > [role='alert'] {
  border-color: var(--warning);
}
</style>
