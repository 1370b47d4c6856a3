<script setup lang="ts">
/** Each group's score, and whether its gap to the best is more than luck. */
import { Boxes, ChartLine } from '@lucide/vue'
import { scaleLinear } from 'd3-scale'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import ChoiceButton from '@/components/ChoiceButton.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import GroupFields from '@/components/GroupFields.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { formatCount, formatValue } from '@/lib/format'
import { extent, padded } from '@/plot/ranges'
import { useAddress } from '@/state/address'
import { useAppearance } from '@/state/appearance'
import { useTableRequest } from '@/state/filter'
import { useGrouping } from '@/state/grouping'
import { useSelection } from '@/state/selection'
import type { Column } from '@/state/useColumns'
import { isMetric } from './settings'

const props = defineProps<{ columns: Column[] }>()
const metric = defineModel<string>('metric', { required: true })

const LUCK = 0.05
const MOST_LISTED = 500

const address = useAddress()
const appearance = useAppearance()
const grouping = useGrouping()
const selection = useSelection()
const { data, error } = useTableRequest(
  () => (grouping.isOn ? { ...grouping.request, metric: metric.value || undefined } : undefined),
  (request, signal) => body(api.POST('/api/table/groups', { body: request, signal })),
)

const ranked = computed(() => {
  const sign = props.columns.find(({ name }) => name === metric.value)?.goal === 'maximize' ? -1 : 1
  const place = ({ score }: Schemas['Group']) =>
    score?.is_best ? -Infinity : score?.count ? sign * Number(score.mean) : Infinity
  return (data.value?.groups ?? [])
    .map((group, color) => ({ ...group, color }))
    .sort((a, b) => place(a) - place(b) || 0)
})
const percent = computed(() => {
  const ends = ranked.value.flatMap(({ score }) =>
    score?.count ? [score.min, score.max].map(Number) : [],
  )
  const scale = scaleLinear(padded(extent(ends) ?? [0, 1], false, 0.15), [0, 100]).clamp(true)
  return (value: unknown, shift = 0) => `${scale(Number(value) + shift)}%`
})
const verdictOf = ({ is_best, p_value, count }: Schemas['Score']) => {
  if (is_best || !count) return is_best ? 'best' : 'noResult'
  return p_value === null ? 'tooFew' : p_value < LUCK ? 'differs' : 'luck'
}
const grouped = computed(() =>
  [...selection.groupBy, selection.groupPattern].filter(Boolean).join(', '),
)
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
    <ChoiceButton
      v-model="metric"
      :label="$t('table.metric')"
      :options="columns.filter(isMetric).map(({ name }) => name)"
    />
    <span class="grow" />
    <RouterLink
      v-if="grouping.isOn"
      class="link row"
      :to="{ path: '/scalars', query: address.query }"
    >
      <ChartLine />{{ $t('groups.curves') }}
    </RouterLink>
  </div>
  <EmptyState v-if="!grouping.isOn" :title="$t('groups.empty')" />
  <PendingState v-else-if="error || !data" :error />
  <div v-else class="scrolls" tabindex="0">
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
              <span
                class="chip"
                :class="{ good: score.is_best, warning: verdictOf(score) === 'luck' }"
                >{{ $t(`verdicts.${verdictOf(score)}`) }}</span
              >
              <span v-if="score.p_value !== null" class="muted figure"
                >p = {{ formatValue(score.p_value, 2) }}</span
              >
              <span v-if="score.non_finite" class="chip danger">{{
                $t('common.nonFinite', [score.non_finite])
              }}</span>
              <span v-if="runs.length > score.count + score.non_finite" class="chip">{{
                $t('groups.without', [runs.length - score.count - score.non_finite])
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
