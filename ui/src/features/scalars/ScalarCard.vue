<script setup lang="ts">
import { Pin } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import EmptyState from '@/components/EmptyState.vue'
import IconButton from '@/components/IconButton.vue'
import ChartFindings from '@/features/doctor/ChartFindings.vue'
import { formatValue } from '@/lib/format'
import FiguresTable from './FiguresTable.vue'
import ScalarLegend from './ScalarLegend.vue'
import ScalarPlot from './ScalarPlot.vue'
import ScalarRemarks from './ScalarRemarks.vue'
import { useScalarSettings, type Chart } from './settings'
import TagPicker from './TagPicker.vue'
import ThresholdEditor from './ThresholdEditor.vue'
import { crossedBy } from './thresholds'
import { useChart } from './useChart'

const props = defineProps<{ chart: Chart; isFull?: boolean }>()
const { t } = useI18n()
const settings = useScalarSettings()
const {
  size,
  lines,
  axis,
  thresholds,
  claims,
  scales,
  ranges,
  plot,
  runCount,
  isLoading,
  error,
  save,
} = useChart(() => props.chart, props.isFull ? window.innerWidth : 500)

const title = computed(() => props.chart.join(', '))
const crossed = computed(() =>
  thresholds.value.filter((rule) => crossedBy(rule, lines.value).length),
)

/** What the chart shows, for those who cannot see it. */
const description = computed(() => {
  const [x, y] = [ranges.value?.x ?? [], ranges.value?.y ?? []].map((range) =>
    range.map((end) => formatValue(end, 6)),
  )
  return t('scalars.description', [
    title.value,
    settings.xTag || t(`axes.${axis.value}`),
    ...x,
    ...y,
  ])
})
</script>

<template>
  <DataCard
    :title
    :is-loading
    :error
    :is-flagged="crossed.length > 0"
    :full="isFull"
    @update:full="settings.full = $event ? [chart] : []"
  >
    <template #notes><ChartFindings v-if="claims.length" :claims /></template>
    <template #actions>
      <IconButton
        :label="$t('scalars.logScale')"
        :pressed="scales.isLogY"
        @click="settings.toggleLogY(chart)"
        >log</IconButton
      >
      <ThresholdEditor :chart />
      <TagPicker :chart />
      <DownloadMenu :formats="['png', 'svg', 'csv']" @choose="save" />
      <IconButton
        :icon="Pin"
        :label="$t('scalars.pin')"
        :pressed="settings.isPinned(chart)"
        @click="settings.togglePin(chart)"
      />
    </template>

    <ScalarRemarks :chart :lines :crossed :ranges :run-count />
    <EmptyState
      v-if="!ranges"
      :title="$t(lines.length ? 'scalars.nothingInRange' : 'scalars.noLines')"
    />
    <ScalarPlot v-else v-model:size="size" :plot :lines :axis :label="description" />
    <FiguresTable v-if="isFull && !lines[0]?.band" :lines />
    <ScalarLegend v-else :lines />
  </DataCard>
</template>
