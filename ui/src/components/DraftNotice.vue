<script setup lang="ts">
/** A note or a label that cannot be saved until the user decides something. */
import { computed } from 'vue'
import { useDrafts, type Draft } from '@/state/drafts'

const { draft } = defineProps<{ draft: Draft }>()
const drafts = useDrafts()

const choices = computed(() => {
  const either = ['mine', 'theirs'] as const
  return draft.field === 'note' ? (['both', ...either] as const) : either
})
</script>

<template>
  <section :aria-label="$t('drafts.unsaved')">
    <div v-if="draft.theirs !== undefined" class="stack decision">
      <b>{{ $t(`conflicts.${draft.field}`, [draft.training.run]) }}</b>
      <dl class="pairs">
        <dt>{{ $t('conflicts.theirText') }}</dt>
        <dd tabindex="0">{{ draft.theirs }}</dd>
        <dt>{{ $t('conflicts.myText') }}</dt>
        <dd tabindex="0">{{ draft.text }}</dd>
      </dl>
      <div class="row">
        <button
          v-for="keep in choices"
          :key="keep"
          class="button"
          @click="drafts.resolve(draft, keep)"
        >
          {{ $t(`conflicts.${keep}`) }}
        </button>
      </div>
    </div>
    <div v-else class="stack decision">
      <b>{{ $t('drafts.refused', [draft.training.run]) }}</b>
      <p lang="en">{{ draft.failure?.message }}</p>
      <dl class="pairs">
        <dt>{{ $t('conflicts.myText') }}</dt>
        <dd tabindex="0">{{ draft.text }}</dd>
      </dl>
      <div>
        <button class="button" @click="drafts.discard(draft)">{{ $t('drafts.discard') }}</button>
      </div>
    </div>
  </section>
</template>

<style scoped>
section.floating {
  width: 100%;
  border-color: var(--warning);
}
.decision {
  padding: 6px 8px 6px 0;
}
.pairs {
  grid-template-columns: auto minmax(0, 1fr);
}
dd {
  max-height: 120px;
  overflow: auto;
  white-space: pre-wrap;
}
</style>
