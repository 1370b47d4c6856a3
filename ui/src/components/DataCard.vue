<script setup lang="ts">
/** The frame of one chart, picture or text, with its loading and error states. */
import { Maximize2, Minimize2 } from '@lucide/vue'
import { useTimeout } from '@vueuse/core'
import { useNotebook } from '@/state/notebook'
import PendingState from './PendingState.vue'
import ClippedName from './ClippedName.vue'
import IconButton from './IconButton.vue'
import RunSwatch from './RunSwatch.vue'

defineProps<{
  title: string
  run?: string
  isLoading: boolean
  error?: string
  isFlagged?: boolean
}>()
/** Left unbound, the card cannot be enlarged. */
const isFull = defineModel<boolean | undefined>('full', { default: undefined })

const notebook = useNotebook()

// The buttons cost more to set up than all the rest, and cards that scroll past never need them.
const hasSettled = useTimeout(150)
</script>

<template>
  <section
    class="card"
    :class="{ flagged: isFlagged }"
    :aria-label="run ? `${title} · ${run}` : title"
  >
    <header class="row">
      <RunSwatch v-if="run" :run />
      <h3 class="row" :title="run ? `${title} · ${run}` : title">
        <span class="clipped">{{ title }}</span>
        <ClippedName v-if="run" class="run muted" :name="notebook.labelOf(run)" />
      </h3>
      <div class="notes row grow"><slot name="notes" /></div>
      <div v-if="hasSettled" class="actions" :class="{ shown: isFull }">
        <slot name="actions" />
        <IconButton
          v-if="isFull !== undefined"
          :icon="isFull ? Minimize2 : Maximize2"
          :label="$t(isFull ? 'common.leaveFullScreen' : 'common.fullScreen')"
          @click="isFull = !isFull"
        />
      </div>
    </header>
    <PendingState v-if="error || isLoading" :error />
    <slot v-else />
  </section>
</template>

<style scoped>
.flagged {
  border-color: var(--danger);
}
header {
  flex: none;
  height: 36px;
  padding: 0 6px 0 12px;
}
/* Cards side by side differ in their run, so it is the title that gives way. */
.run {
  flex: none;
  max-width: 130px;
  font-weight: 400;
}
.notes {
  gap: 4px;
  overflow: hidden;
}
.actions {
  display: flex;
}
/* Until the card is pointed at, its title has the room. The buttons stay reachable by keyboard. */
@media (hover: hover) {
  .card:not(:hover, :focus-within)
    .actions:not(.shown, :has([data-state='open']))
    > :deep(:not([aria-pressed='true'])) {
    width: 0;
    min-width: 0;
    opacity: 0;
  }
}
</style>
