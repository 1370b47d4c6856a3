<script setup lang="ts">
import { CircleCheck } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import FindingList from '@/components/FindingList.vue'
import PanelPage from '@/components/PanelPage.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { FORMATS, shown } from '@/components/tables/columns'
import { formatCount, formatRanks } from '@/lib/format'
import FigureTiles, { type Tile } from '@/components/FigureTiles.vue'
import { useProfileSettings } from '../settings'
import { useProfileRequest, useProfiles, type JobFacts } from '../useProfiles'
import HeatCard from './HeatCard.vue'
import type { Grid } from './heatMap'
import { useJobSummary, useRankLink } from './useJob'
import WaitingChain from './WaitingChain.vue'

const { facts } = defineProps<{ facts: JobFacts }>()

const UNITS: Record<string, Grid['format']> = { memory: FORMATS.bytes, flops: FORMATS.amount }

const [router, { t }] = [useRouter(), useI18n()]
const [settings, profiles] = [useProfileSettings(), useProfiles()]
const { data, error } = useJobSummary()
const linkTo = useRankLink(() => facts)

/** All ranks' steps are equally long, so it is their own work that tells them apart. */
const figure = computed({
  get: () => [settings.figure, 'own', 'step'].find((one) => facts.figures.includes(one)) ?? 'step',
  set: (name) => (settings.figure = name),
})
const heat = useProfileRequest(
  () => ({ ...profiles.chosen, figure: figure.value as 'step' }),
  (query, signal) => body(api.GET('/api/job/heat-map', { params: { query }, signal })),
)
const stragglers = computed((): Schemas['Straggler'][] => data.value?.stragglers ?? [])
const grid = computed((): Grid | undefined => {
  const map = heat.data.value
  const marked = [...stragglers.value.map(({ rank }) => rank), settings.rank]
  return (
    map && {
      columns: facts.ranks,
      rows: map.steps,
      names: [t('jobColumns.rank'), t('job.step')],
      values: map.values,
      format: UNITS[map.figure] ?? FORMATS.time,
      marked: marked.map((rank) => facts.ranks.indexOf(rank!)),
    }
  )
})

const tiles = computed((): Tile[] => [
  { label: t('job.ranks'), value: formatCount(facts.ranks.length) },
  { label: t('job.missing'), value: formatRanks(facts.missing) },
  {
    label: t('overview.step'),
    value: shown('time', data.value?.step_ns),
    note: t('overview.steps', heat.data.value?.steps.length ?? 0),
  },
  ...stragglers.value.slice(0, 1).map((one) => ({
    label: t('job.without', [one.rank]),
    value: shown('time', one.step_without_ns),
    note: `−${shown('share', one.gain_ns / data.value!.step_ns)}`,
  })),
])
</script>

<template>
  <PanelPage :is-loading="!data || !grid" :error="error ?? heat.error.value">
    <template v-if="data && grid">
      <FindingList
        v-if="data.findings.length"
        :findings="data.findings"
        :aria-label="$t('findings.title')"
      />
      <p v-else class="row muted"><CircleCheck />{{ $t('job.none') }}</p>
      <template v-for="straggler in stragglers" :key="straggler.rank">
        <WaitingChain v-if="straggler.chain.length" :straggler :facts />
      </template>
      <FigureTiles :tiles />
      <HeatCard
        class="fills heat"
        :title="$t('job.heatMap')"
        :note="$t('job.heatHelp')"
        :grid
        @pick="(rank, step) => router.push(linkTo(rank, step))"
      >
        <SegmentedControl
          v-model="figure"
          :label="$t('job.figure')"
          :choices="facts.figures"
          names="jobFigures"
        />
      </HeatCard>
    </template>
  </PanelPage>
</template>

<style scoped>
.heat {
  max-height: 640px;
}
</style>
