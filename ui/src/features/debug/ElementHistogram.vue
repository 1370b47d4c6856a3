<script setup lang="ts">
/** How a tensor's finite elements are spread. */
import { useI18n } from 'vue-i18n'
import ChartCard from '@/components/ChartCard.vue'
import { formatCount, formatValue } from '@/lib/format'
import { countUpTo } from '@/lib/search'
import { plot, type Plot, type Size } from '@/plot/axes'
import { padded } from '@/plot/ranges'
import { useAppearance } from '@/state/appearance'

const props = defineProps<{ edges: number[]; counts: number[] }>()
const [appearance, { t }] = [useAppearance(), useI18n()]

function draw(size: Size): Plot {
  const { edges, counts } = props
  const result = plot(
    size,
    { range: padded([edges[0], edges.at(-1)!], false, 0.02), unit: 'value' },
    { range: [0, Math.max(...counts) * 1.06], unit: 'count' },
    appearance.theme,
  )
  const bars = counts.flatMap((count, at) => {
    const [left, bottom] = [result.x(edges[at]), result.frame.bottom]
    const right = Math.max(result.x(edges[at + 1]) - 1, left + 2)
    // A lone outlier must still show.
    const box = { left, right, bottom, top: Math.min(result.y(count), bottom - 2) }
    return count ? [{ box, radius: 0, fill: appearance.colorOf(0) }] : []
  })
  return { ...result, shapes: [...result.shapes, ...bars] }
}

function bucketText(x: number) {
  const at = Math.min(Math.max(countUpTo(props.edges, x) - 1, 0), props.counts.length - 1)
  const ends = props.edges.slice(at, at + 2).map((edge) => formatValue(edge, 3))
  return t('debug.bucket', [formatCount(props.counts[at]), ...ends])
}

const table = () => [
  ['from', 'to', 'count'],
  ...props.counts.map((count, at) => [props.edges[at], props.edges[at + 1], count]),
]
</script>

<template>
  <ChartCard :title="$t('debug.finiteElements')" :draw :legend="[]" :table>
    <template #tooltip="{ plot: drawn, pointer }">{{
      bucketText(drawn.x.invert(pointer.x))
    }}</template>
  </ChartCard>
</template>
