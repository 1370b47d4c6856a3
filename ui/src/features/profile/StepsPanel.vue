<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import PanelPage from '@/components/PanelPage.vue'
import { column, shown } from '@/components/tables/columns'
import FigureTiles from '@/components/FigureTiles.vue'
import { PART_COLORS } from './palette'
import ServedTable from './ServedTable.vue'
import { useProfileSettings } from './settings'
import StepChart from './StepChart.vue'
import { partLayers, phaseLayers } from './stepLayers'
import type { Facts } from './useProfiles'
import { useSummary, useTable } from './useTable'

defineProps<{ facts: Facts }>()

const PHASES = ['interval_ns', 'forward_backward_ns', 'tail_ns'] as const
const TIMES = ['compute_ns', 'communication_ns', 'overlap_ns', 'copy_ns', 'input_ns', 'host_ns']

const { t } = useI18n()
const settings = useProfileSettings()
const { data, error } = useSummary()
const table = useTable(() => ({ table: 'steps' }))

const hasPhases = computed(() => data.value?.overview.forward_backward_ns !== null)
const tiles = computed(() => {
  const { overview } = data.value!
  const phases = PHASES.map((phase) => ({
    label: t(`profileColumns.${phase}`),
    value: shown('time', overview[phase]),
    note: shown('share', (overview[phase] ?? 0) / (overview.step_ns || 1)),
    help: t(`overviewHelp.${phase}`),
  }))
  const note = t('overview.steps', overview.step_count)
  return [{ label: t('overview.step'), value: shown('time', overview.step_ns), note }, ...phases]
})
const columns = computed(() => [
  column('step', 'step'),
  column('duration_ns', 'time', { bar: PART_COLORS.idle }),
  ...[...PHASES, ...TIMES].map((key) => column(key, 'time')),
])
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <FigureTiles :tiles />
      <StepChart
        class="chart"
        :title="$t(hasPhases ? 'overview.trace' : 'overview.chart')"
        :numbers="data.steps.map(({ step }) => step)"
        :layers="(hasPhases ? phaseLayers : partLayers)(data.steps)"
        :facts
      />
      <ServedTable class="fills" :title="$t('profileViews.steps')" :table :columns>
        <template #first="{ row }">
          <RouterLink
            class="link"
            :to="settings.to('overview', { steps: `${row.step}~${row.step}` })"
          >
            {{ $t('common.atStep', [row.step]) }}
          </RouterLink>
        </template>
      </ServedTable>
    </template>
  </PanelPage>
</template>
