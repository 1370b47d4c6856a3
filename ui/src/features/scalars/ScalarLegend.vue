<script setup lang="ts">
/** Each line's value at the cursor, or else its last. */
import { useElementSize } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import ClippedName from '@/components/ClippedName.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { formatValue } from '@/lib/format'
import { nearestIndex } from '@/lib/search'
import type { Line } from './lines'
import { useScalarSettings } from './settings'

const props = defineProps<{ lines: Line[] }>()
const settings = useScalarSettings()
const { width } = useElementSize(useTemplateRef<HTMLElement>('legend'))

const columns = computed(() => {
  const longest = Math.max(
    ...props.lines.map(({ label, dash }) => label.length + (dash ? 2 : 0)),
    1,
  )
  return Math.max(Math.floor(width.value / (Math.min(longest, 24) * 6 + 74)), 1)
})
const listed = computed(() => {
  const room = 3 * columns.value
  return props.lines.length > room ? props.lines.slice(0, room - 1) : props.lines
})
const valueOf = (line: Line) =>
  settings.cursor === undefined ? line.stats.last : line.raw[nearestIndex(line.x, settings.cursor)]
</script>

<template>
  <ul
    ref="legend"
    class="legend"
    :style="{ gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` }"
  >
    <li v-for="line in listed" :key="line.label" class="row" :title="line.label">
      <RunSwatch :run="line.run" :dash="line.dash" />
      <ClippedName class="muted" :name="line.label" />
      <span class="figure">{{ formatValue(valueOf(line)) }}</span>
    </li>
    <li v-if="lines.length > listed.length" class="muted">
      {{ $t('common.more', [lines.length - listed.length]) }}
    </li>
  </ul>
</template>

<style scoped>
.legend {
  display: grid;
  flex: none;
  gap: 0 8px;
  padding: 0 12px 8px;
  font-size: 11px;
  line-height: 17px;
}
li.row {
  gap: 5px;
}
</style>
