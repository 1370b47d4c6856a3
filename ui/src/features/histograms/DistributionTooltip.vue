<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import { formatCount, formatValue } from '@/lib/format'
import { countUpTo } from '@/lib/search'
import type { Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import { nonFiniteCount, type Distribution } from './drawing'

/** With a `value` it tells of the bucket there, and otherwise of the percentiles. */
const props = defineProps<{
  at: Pointer
  distribution: Distribution
  step: Schemas['DistributionStep']
  value?: number
}>()
const { t } = useI18n()

const rows = computed(() => {
  const { edges, percentiles } = props.distribution
  const { counts, figures } = props.step
  if (props.value === undefined) {
    const name = (share: number) =>
      ({ 0: t('figures.min'), 50: t('figures.median'), 100: t('figures.max') })[share] ??
      `${share}%`
    return percentiles
      .map((share, i) => [name(share), formatValue(props.step.percentiles[i])])
      .reverse()
  }
  const bucket = Math.min(Math.max(countUpTo(edges, props.value) - 1, 0), counts.length - 1)
  return [
    [
      `${formatValue(edges[bucket], 3)} … ${formatValue(edges[bucket + 1], 3)}`,
      formatValue(counts[bucket], 3),
    ],
    ...(['max', 'mean', 'min'] as const).map((name) => [
      t(`figures.${name}`),
      formatValue(figures[name]),
    ]),
  ]
})
</script>

<template>
  <PlotTooltip :at>
    <h3>{{ $t('common.atStep', [formatCount(step.step)]) }}</h3>
    <table class="table figure">
      <tbody>
        <tr v-for="[name, figure] in rows" :key="name">
          <th>{{ name }}</th>
          <td>{{ figure }}</td>
        </tr>
        <tr v-if="nonFiniteCount(step.figures)">
          <th>{{ $t('figures.nonFinite') }}</th>
          <td>{{ formatCount(nonFiniteCount(step.figures)) }}</td>
        </tr>
      </tbody>
    </table>
  </PlotTooltip>
</template>
