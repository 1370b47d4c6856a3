<script setup lang="ts">
/** Each group's score, and whether its gap to the best is more than luck. */
import { Boxes, ChartLine } from '@lucide/vue'
import { scaleLinear } from 'd3-scale'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import GroupFields from '@/components/GroupFields.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { downloadCsv } from '@/lib/download'
import { formatCount, formatValue } from '@/lib/format'
import { extent, padded } from '@/plot/ranges'
import { flagParameter, useAddress } from '@/state/address'
import { useAppearance } from '@/state/appearance'
import { useFilter, useTableRequest } from '@/state/filter'
import { useGrouping } from '@/state/grouping'
import { useSelection } from '@/state/selection'
import type { Column } from '@/state/useColumns'
import MetricChoice from './MetricChoice.vue'

defineProps<{ columns: Column[] }>()
const metric = defineModel<string>('metric', { required: true })

const MOST_LISTED = 500
const DOUBTFUL: Schemas['Score']['verdict'][] = ['luck', 'best_untested']
const SAVED = [
  ...['rank', 'verdict', 'count', 'non_finite', 'diverged', 'missing'],
  ...['mean', 'margin', 'median', 'std', 'min', 'max', 'p_value'],
] as (keyof Schemas['Score'])[]

const address = useAddress()
const appearance = useAppearance()
const grouping = useGrouping()
const selection = useSelection()
const filter = useFilter()
const onlySelected = flagParameter('onlySelected')

// Ticks choose the curves to draw. A ranking takes all runs that pass the filter, unless told not to.
const request = computed(() => ({
  ...grouping.request,
  ...(onlySelected.value ? {} : { ...filter.choice, runs: undefined }),
  metric: metric.value || undefined,
}))
const { data, error } = useTableRequest(
  () => (grouping.isOn ? request.value : undefined),
  (wanted, signal) => body(api.POST('/api/table/groups', { body: wanted, signal })),
)

const ranked = computed(() => {
  const place = ({ score }: Schemas['Group']) => score?.rank ?? Number.MAX_SAFE_INTEGER
  return (data.value?.groups ?? [])
    .map((group, color) => ({ ...group, color }))
    .sort((a, b) => place(a) - place(b))
})
const runCount = computed(() => ranked.value.reduce((sum, { runs }) => sum + runs.length, 0))
const hasNoBest = computed(
  () => data.value?.goal && ranked.value.length > 0 && !ranked.value[0].score?.is_best,
)
/** The curves must be of the same runs as the table. */
const curvesQuery = computed(() =>
  onlySelected.value ? address.query : { ...address.query, run: undefined, all: undefined },
)
const percent = computed(() => {
  const ends = ranked.value.flatMap(({ score }) =>
    score?.count ? [score.min, score.max].map(Number) : [],
  )
  const scale = scaleLinear(padded(extent(ends) ?? [0, 1], false, 0.15), [0, 100]).clamp(true)
  return (value: unknown, shift = 0) => `${scale(Number(value) + shift)}%`
})
const grouped = computed(() =>
  [...selection.groupBy, selection.groupPattern].filter(Boolean).join(', '),
)

function save() {
  const rows = ranked.value.map(({ name, runs, score }) => [
    ...[name, runs.length, metric.value, data.value?.goal],
    ...SAVED.map((field) => score?.[field]),
  ])
  downloadCsv([['group', 'runs', 'metric', 'goal', ...SAVED], ...rows], 'groups')
}
defineExpose({ save, canSave: computed(() => grouping.isOn && !!data.value && !error.value) })
</script>

<template>
  <div class="controls row">
    <PopoverPanel :title="$t('groups.by')">
      <template #trigger>
        <button class="button" :aria-label="$t('groups.by')">
          <Boxes /><span class="muted">{{ $t('groups.by') }}</span
          >{{ grouped }}
        </button>
      </template>
      <GroupFields />
    </PopoverPanel>
    <MetricChoice v-model="metric" :columns :answered="data" />
    <span class="grow" />
    <label v-if="grouping.isOn" class="row">
      <input v-model="onlySelected" type="checkbox" />{{ $t('groups.onlySelected') }}
    </label>
    <RouterLink
      v-if="grouping.isOn"
      class="link row"
      :to="{ path: '/scalars', query: curvesQuery }"
    >
      <ChartLine />{{ $t('groups.curves') }}
    </RouterLink>
  </div>
  <EmptyState v-if="!grouping.isOn" :title="$t('groups.empty')" />
  <PendingState v-else-if="error || !data" :error />
  <div v-else class="scrolls" tabindex="0">
    <p class="summary muted" role="status">
      {{ $t('groups.summary', [formatCount(runCount), formatCount(ranked.length)]) }}
      <span v-if="hasNoBest" class="chip danger">{{ $t('groups.noBest') }}</span>
    </p>
    <table class="listing" :aria-label="$t('panels.groups')">
      <thead>
        <tr>
          <th>{{ $t('groups.group') }}</th>
          <th
            v-for="name in [
              'groups.runs',
              'figures.mean',
              'groups.margin',
              'figures.median',
              'groups.std',
            ]"
            :key="name"
            class="number"
          >
            {{ $t(name) }}
          </th>
          <th class="spread">{{ $t('groups.spread') }}</th>
          <th :title="$t('groups.testHelp')">{{ $t('groups.againstBest') }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ name, runs, score, color } in ranked.slice(0, MOST_LISTED)" :key="name">
          <th scope="row" :title="runs.slice(0, 30).join('\n')">
            <span class="row"><RunSwatch :run="color" />{{ name }}</span>
          </th>
          <td class="number">{{ formatCount(runs.length) }}</td>
          <td
            v-for="figure in ['mean', 'margin', 'median', 'std'] as const"
            :key="figure"
            class="number"
            :class="{ muted: figure !== 'mean' }"
          >
            {{ formatValue(score?.[figure], figure === 'margin' || figure === 'std' ? 2 : 4) }}
          </td>
          <td>
            <svg v-if="score?.count" :stroke="appearance.colorOf(color)" aria-hidden="true">
              <line
                class="sure"
                y1="50%"
                y2="50%"
                :x1="percent(score.mean, -Number(score.margin))"
                :x2="percent(score.mean, Number(score.margin))"
              />
              <line y1="50%" y2="50%" :x1="percent(score.min)" :x2="percent(score.max)" />
              <circle :cx="percent(score.mean)" cy="50%" r="3" :fill="appearance.colorOf(color)" />
            </svg>
          </td>
          <td>
            <span v-if="score" class="row">
              <span v-if="score.diverged" class="chip danger">
                {{ $t('verdicts.diverged', [score.diverged, runs.length]) }}
              </span>
              <span
                v-else
                class="chip"
                :class="{
                  good: score.verdict === 'best',
                  warning: DOUBTFUL.includes(score.verdict),
                }"
                >{{ $t(`verdicts.${score.verdict}`) }}</span
              >
              <span v-if="score.p_value !== null" class="muted figure"
                >p = {{ formatValue(score.p_value, 2) }}</span
              >
              <span v-if="score.missing" class="chip">{{
                $t('groups.missing', [score.missing, runs.length], runs.length)
              }}</span>
            </span>
          </td>
        </tr>
      </tbody>
    </table>
    <p class="footnote muted">
      <template v-if="ranked.length > MOST_LISTED"
        >{{ $t('common.more', [ranked.length - MOST_LISTED]) }}. </template
      >{{ $t('groups.testHelp') }}
    </p>
  </div>
</template>

<style scoped>
a {
  text-decoration: none;
}
.controls {
  flex-wrap: wrap;
}
.summary {
  padding: 0 16px 4px;
}
.spread {
  width: 30%;
}
td svg {
  display: block;
  width: 100%;
  height: 16px;
  stroke-width: 1.5;
}
.sure {
  opacity: 0.22;
  stroke-width: 12;
}
</style>
