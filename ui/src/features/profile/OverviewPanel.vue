<script setup lang="ts">
import { CircleCheck } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import FindingList from '@/components/FindingList.vue'
import PanelPage from '@/components/PanelPage.vue'
import { column, shown } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import FigureTiles, { type Tile } from '@/components/FigureTiles.vue'
import { PART_COLORS, PARTS, type Part } from './palette'
import StepChart from './StepChart.vue'
import { partLayers, phaseLayers } from './stepLayers'
import type { Facts } from './useProfiles'
import { useSummary } from './useTable'

const props = defineProps<{ facts: Facts }>()
const { t } = useI18n()
const { data, error } = useSummary()

const tiles = computed((): Tile[] => {
  const { overview } = data.value!
  const share = (key: 'utilisation' | 'sm_efficiency' | 'occupancy' | 'overlap_share') => ({
    label: t(`overview.${key}`),
    value: shown('share', overview[key]),
    help: t(`overviewHelp.${key}`),
  })
  const kernels = shown('time', overview.kernel_ns - overview.suspect_ns)
  return [
    {
      label: t('overview.step'),
      value: shown('time', overview.step_ns),
      note: t('overview.steps', overview.step_count),
    },
    ...(props.facts.has_device ? [share('utilisation')] : []),
    share('sm_efficiency'),
    share('occupancy'),
    share('overlap_share'),
    {
      label: props.facts.matrix_unit ?? '',
      value: shown('share', overview.matrix_share),
      help: t('overviewHelp.matrix_share'),
    },
    {
      label: t('overview.kernels'),
      value:
        overview.suspect_ns || !overview.split
          ? shown('time', overview.kernel_ns || null)
          : undefined,
      note: overview.suspect_ns ? t('overview.withoutSuspect', [kernels]) : undefined,
    },
    {
      label: [
        props.facts.format === props.facts.platform ? t('overview.device') : props.facts.format,
        props.facts.rank !== null && t('overview.rank', [props.facts.rank]),
      ]
        .filter(Boolean)
        .join(' · '),
      value: props.facts.devices[0]?.name ?? props.facts.platform,
    },
  ]
})

const parts = computed(() => {
  const split = data.value?.overview.split
  const total = PARTS.reduce((sum, part) => sum + (split?.[part] ?? 0), 0)
  return PARTS.filter((part) => split?.[part]).map((part) => ({
    part,
    mean_ns: split![part],
    share: split![part] / total,
  }))
})
const partsTitle = computed(() => {
  const { split_count: split, step_count: all } = data.value!.overview
  return split < all ? t('overview.someSteps', [split, all]) : t('difference.parts')
})
const layers = computed(() =>
  (data.value?.overview.split ? partLayers : phaseLayers)(data.value!.steps),
)
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <FindingList
        v-if="data.findings.length"
        :findings="data.findings"
        :aria-label="$t('findings.title')"
      />
      <p v-else-if="data.steps.length" class="row muted">
        <CircleCheck />{{ $t('findings.none') }}
      </p>
      <FigureTiles :tiles />
      <div v-if="data.steps.length" class="fills steps">
        <StepChart
          class="grow"
          :title="$t('overview.chart')"
          :numbers="data.steps.map(({ step }) => step)"
          :layers
          :facts
        />
        <LocalTable
          v-if="parts.length"
          class="parts"
          :title="partsTitle"
          :columns="[column('part', 'text'), column('mean_ns', 'time'), column('share', 'share')]"
          :rows="parts"
        >
          <template #first="{ row }">
            <span class="row" :title="$t(`partHelp.${row.part}`)">
              <span class="dot" :style="{ background: PART_COLORS[row.part as Part] }" />
              {{ $t(`parts.${row.part}`) }}
            </span>
          </template>
        </LocalTable>
      </div>
    </template>
  </PanelPage>
</template>

<style scoped>
.steps {
  display: flex;
  gap: 12px;
  max-height: 460px;
}
.parts {
  width: 380px;
}
</style>
