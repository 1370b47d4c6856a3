<script setup lang="ts">
/** What both plots of runs share: the run under the pointer, its tooltip, and opening it by a click. */
import { computed, shallowRef } from 'vue'
import EmptyState from '@/components/EmptyState.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { cellOf, cellText } from '@/lib/cells'
import type { Plot, Size } from '@/plot/axes'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import type { Box } from '@/plot/scene'
import { textParameter } from '@/state/address'
import { useNotebook } from '@/state/notebook'
import type { Plotted } from './usePlotted'

const props = defineProps<{
  plot?: Plot
  runs: Plotted[]
  columns: string[]
  label: string
  error?: string
  brush: (from: Pointer, to: Pointer) => Box
  distance: (run: Plotted, pointer: Pointer) => number
  /** Whether a click there lifted a brush, and so opens no run. */
  lift: (pointer: Pointer, isOnRun: boolean) => boolean
}>()
const size = defineModel<Size>('size')
const emit = defineEmits<{ brush: [box: Box] }>()

const REACH = 12

const notebook = useNotebook()
const details = textParameter('details')
const pointer = shallowRef<Pointer>()
const nearest = computed(() => {
  let found: Plotted | undefined
  let least = REACH
  for (const run of pointer.value && props.plot ? props.runs : []) {
    const distance = props.distance(run, pointer.value!) + (run.isInside ? 0 : REACH / 2)
    if (distance < least) [found, least] = [run, distance]
  }
  return found
})

function pick() {
  if (pointer.value && !props.lift(pointer.value, !!nearest.value) && nearest.value)
    details.value = nearest.value.run
}
</script>

<template>
  <EmptyState v-if="error" :title="error" />
  <PlotCanvas
    v-else
    v-model:size="size"
    v-model:pointer="pointer"
    :plot
    :label
    :brush
    @brush="emit('brush', $event)"
    @pick="pick"
  >
    <slot v-if="nearest" :run="nearest" />
  </PlotCanvas>
  <PlotTooltip v-if="pointer && nearest" :at="pointer">
    <h3 class="row"><RunSwatch :run="nearest.run" />{{ notebook.labelOf(nearest.run) }}</h3>
    <table class="table figure">
      <tbody>
        <tr v-for="column in new Set(columns)" :key="column">
          <td class="muted">{{ column }}</td>
          <td>{{ cellText(cellOf(nearest.values, column), 6).slice(0, 60) }}</td>
        </tr>
      </tbody>
    </table>
  </PlotTooltip>
</template>
