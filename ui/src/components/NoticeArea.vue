<script setup lang="ts">
/** Messages, drafts that need a decision, and the offer to undo. The page and each dialog have one. */
import { Undo2, X } from '@lucide/vue'
import { computed, onBeforeUnmount } from 'vue'
import { useDrafts, type Draft } from '@/state/drafts'
import { useNotices } from '@/state/notices'
import { useUndo } from '@/state/undo'
import DraftNotice from './DraftNotice.vue'
import IconButton from './IconButton.vue'

const [notices, undo, drafts] = [useNotices(), useUndo(), useDrafts()]

const area = Symbol()
notices.areas = [...notices.areas, area]
onBeforeUnmount(() => (notices.areas = notices.areas.filter((other) => other !== area)))

const needsDecision = (draft: Draft) => draft.theirs !== undefined || draft.failure?.isFinal
const undecided = computed(() => drafts.all.filter(needsDecision))
/** One notice covers all drafts that only wait for the server. */
const waiting = computed(() => drafts.all.filter((draft) => draft.failure && !needsDecision(draft)))
const distinct = (texts: string[]) => [...new Set(texts)]
const waitingRuns = computed(() => distinct(waiting.value.map((draft) => draft.training.run)))
const causes = computed(() => distinct(waiting.value.map((draft) => draft.failure!.message)))
</script>

<template>
  <div v-if="notices.areas.at(-1) === area" class="notices" aria-live="polite">
    <DraftNotice v-for="draft in undecided" :key="draft.key" class="floating" :draft />
    <p v-if="waiting.length" class="floating waiting">
      {{ $t('drafts.waiting', [waitingRuns.join(', ')]) }}
      <span class="muted" lang="en">{{ causes.join(' ') }}</span>
    </p>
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
.notices > .waiting {
  padding: 12px 14px;
}
.notices > .waiting,
.notices > [role='alert'] {
  border-color: var(--warning);
}
/* They stand beside a sheet. If there is no room, they end it, so that all of it can be scrolled to. */
.sheet > .notices {
  --room: calc(100vw - var(--sheet-width) - 16px);
  left: calc(var(--room) / 2);
  width: min(560px, var(--room) - 32px);
}
@media (width < 900px) {
  .sheet > .notices {
    position: sticky;
    bottom: 0;
    left: auto;
    width: auto;
    margin-top: auto;
    translate: none;
  }
}
</style>
