<script setup lang="ts">
/** The stages of a pipeline, and all ranks' way through one step. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import ChartCard from '@/components/ChartCard.vue'
import ChoiceButton from '@/components/ChoiceButton.vue'
import PanelPage from '@/components/PanelPage.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatNanoseconds, formatRanks } from '@/lib/format'
import type { Size } from '@/plot/axes'
import { useAppearance } from '@/state/appearance'
import { PART_COLORS } from '../palette'
import { useProfileSettings } from '../settings'
import { useProfileRequest, useProfiles, type JobFacts } from '../useProfiles'
import { callAt, drawMarey, MAREY_COLORS } from './marey'
import { jobColumn, useRankLink } from './useJob'

const { facts } = defineProps<{ facts: JobFacts }>()

const [router, appearance, { t }] = [useRouter(), useAppearance(), useI18n()]
const [settings, profiles] = [useProfileSettings(), useProfiles()]
const linkTo = useRankLink(() => facts)

const { data, error } = useProfileRequest(
  () => profiles.chosen,
  (query, signal) => body(api.GET('/api/job/stages', { params: { query }, signal })),
)
const columns = computed(() => [
  jobColumn('stage', 'step', { isNumber: false }),
  jobColumn('ranks', 'list', { text: (ranks: number[]) => formatRanks(ranks) }),
  jobColumn('step_ns', 'time'),
  jobColumn('compute_ns', 'time', { bar: PART_COLORS.compute }),
  jobColumn('collective_ns', 'time', { bar: PART_COLORS.communication }),
  jobColumn('bubble_ns', 'time', { bar: PART_COLORS.idle }),
  jobColumn('collective_share', 'share'),
  jobColumn('bubble_share', 'share'),
])

/** The first steps of a profile are often not like the rest, so it begins with a middle one. */
const steps = computed(() => {
  const [first, last] = settings.steps ?? [-Infinity, Infinity]
  return facts.steps.filter((step) => step >= first && step <= last)
})
const step = computed(
  () => steps.value.find((one) => one === settings.step) ?? steps.value[steps.value.length >> 1],
)
const marey = useProfileRequest(
  () => (step.value === undefined ? undefined : { name: profiles.chosen.name, step: step.value }),
  (query, signal) => body(api.GET('/api/job/journeys', { params: { query }, signal })),
)
const journeys = computed(() => marey.data.value?.journeys ?? [])

const labelOf = ({ rank, stage }: Schemas['Journey']) =>
  (stage === null ? '' : `${t('job.stage', [stage])} · `) + t('job.rank', [rank])
const draw = (size: Size) =>
  drawMarey(size, journeys.value, settings.window, labelOf, appearance.theme)
const legend = computed(() => [
  { label: t('jobFigures.own'), color: MAREY_COLORS.own },
  { label: t('job.wait'), color: MAREY_COLORS.wait },
  { label: t('job.transfer'), color: MAREY_COLORS.transfer },
])
const note = computed(() =>
  journeys.value.length < facts.ranks.length
    ? t('job.someRanks', [journeys.value.length, facts.ranks.length])
    : t('job.mareyHelp'),
)
async function table() {
  const query = { name: profiles.chosen.name, step: step.value, complete: true }
  const { journeys: all } = await body(api.GET('/api/job/journeys', { params: { query } }))
  const rows = all.flatMap(({ rank, stage, kinds, collectives, starts, waits, ends }) =>
    kinds.map((kind, n) => [rank, stage, kind, collectives[n], starts[n], waits[n], ends[n]]),
  )
  return [['rank', 'stage', 'kind', 'collective', 'start (ns)', 'wait (ns)', 'end (ns)'], ...rows]
}
const open = (time: number, place: number) =>
  router.push(linkTo(callAt(journeys.value, time, place).journey.rank, step.value))
</script>

<template>
  <PanelPage :is-loading="!data || !marey.data.value" :error="error ?? marey.error.value">
    <LocalTable
      v-if="data?.stages.length"
      class="stages"
      :title="$t('job.stages')"
      :columns
      :rows="data.stages"
    />
    <ChartCard
      v-if="journeys.some(({ starts }) => starts.length)"
      class="fills"
      :title="$t('job.marey')"
      :note
      :draw
      :legend
      :table
      zoomable
      @zoom="settings.window = $event"
      @pick="open"
    >
      <template #controls>
        <ChoiceButton
          :model-value="String(step)"
          :options="steps.map(String)"
          :label="$t('job.step')"
          @update:model-value="settings.step = Number($event)"
        />
      </template>
      <template #tooltip="{ plot, pointer }">
        <template
          v-for="{ journey, call } in [
            callAt(journeys, plot.x.invert(pointer.x), plot.y.invert(pointer.y)),
          ]"
          :key="journey.rank"
        >
          <b>{{ labelOf(journey) }}</b>
          <dl v-if="call !== undefined" class="pairs figure">
            <dt>{{ $t('jobColumns.kind') }}</dt>
            <dd>{{ journey.kinds[call] }}</dd>
            <dt>{{ $t('job.wait') }}</dt>
            <dd>{{ formatNanoseconds(journey.waits[call]) }}</dd>
            <dt>{{ $t('job.transfer') }}</dt>
            <dd>
              {{
                formatNanoseconds(journey.ends[call] - journey.starts[call] - journey.waits[call])
              }}
            </dd>
          </dl>
        </template>
      </template>
    </ChartCard>
  </PanelPage>
</template>

<style scoped>
.stages {
  max-height: 240px;
}
</style>
