<script setup lang="ts">
import { CornerDownRight } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import { column, shown } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import CurveCard from './CurveCard.vue'
import FigureTiles from '@/components/FigureTiles.vue'
import { colorOf, PART_COLORS } from './palette'
import { useProfileRequest, useProfiles, type Facts } from './useProfiles'

defineProps<{ facts: Facts }>()

/** The charts whose samples are taken by the clock. The others count batches or steps. */
const TIMED = ['operator_queues', 'cpu']

const { t } = useI18n()
const profiles = useProfiles()
const { data, error } = useProfileRequest(
  () => profiles.chosen,
  (query, signal) => body(api.GET('/api/profile/input', { params: { query }, signal })),
)
const pipeline = computed(() => data.value!.pipeline)
const charts = computed(() => {
  const { curves } = data.value!
  return new Map(curves.map(({ chart }) => [chart, curves.filter((one) => one.chart === chart)]))
})
async function allCurvesOf(chart: string) {
  const query = { ...profiles.chosen, complete: true }
  const { curves } = await body(api.GET('/api/profile/input', { params: { query } }))
  return curves.filter((curve) => curve.chart === chart)
}
const tiles = computed(() => [
  {
    label: t('input.wait'),
    value: shown('time', pipeline.value.wait_ns),
    help: t('input.waitHelp'),
  },
  {
    label: t('input.bottleneck'),
    value:
      pipeline.value.bottleneck ??
      (pipeline.value.stages.length ? t('input.noBottleneck') : undefined),
    help: t('input.bottleneckHelp'),
  },
])
const stageColumns = computed(() => [
  column('name', 'text'),
  column('workers', 'count'),
  column('fill', 'share', { bar: PART_COLORS.compute }),
  column('empty_share', 'share'),
  column('cpu_percent', 'value'),
])
const tallies = computed(() =>
  [
    { title: t('input.waits'), rows: pipeline.value.waits, bar: PART_COLORS.input },
    { title: t('input.hostStages'), rows: pipeline.value.host_stages, bar: colorOf('runtime') },
  ].filter(({ rows }) => rows.length),
)
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <FigureTiles v-if="tiles.some(({ value }) => value)" :tiles />
      <LocalTable
        v-if="pipeline.stages.length"
        :title="$t('input.stages')"
        :columns="stageColumns"
        :rows="pipeline.stages"
      >
        <template #first="{ row }">
          <span
            class="row"
            :style="{ paddingLeft: `${16 * Math.max(Number(row.depth) - 1, 0)}px` }"
          >
            <CornerDownRight v-if="row.depth" class="muted" />
            <span class="clipped">{{ row.name }}</span>
            <span v-if="row.is_bottleneck" class="chip warning">{{ $t('input.bottleneck') }}</span>
          </span>
        </template>
      </LocalTable>
      <div v-if="charts.size" class="side-by-side">
        <CurveCard
          v-for="[chart, curves] in charts"
          :key="chart"
          class="chart"
          :title="$t(`inputCharts.${chart}`)"
          :curves
          :all-curves="() => allCurvesOf(chart)"
          :across="TIMED.includes(chart) ? 'duration' : 'count'"
        />
      </div>
      <div class="side-by-side">
        <LocalTable
          v-for="{ title, rows, bar } in tallies"
          :key="title"
          class="tallies"
          :title
          :columns="[
            column('name', 'text'),
            column('count', 'count'),
            column('total_ns', 'time', { bar }),
          ]"
          :rows
        />
      </div>
    </template>
  </PanelPage>
</template>

<style scoped>
.tallies {
  max-height: 440px;
}
</style>
