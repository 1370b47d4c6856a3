<script setup lang="ts">
/** What a chart cannot show by its lines alone. */
import { Bell } from '@lucide/vue'
import { computed } from 'vue'
import { formatCount, formatValue } from '@/lib/format'
import { toggled } from '@/lib/names'
import { useGrouping } from '@/state/grouping'
import type { Ranges } from './drawing'
import type { Line } from './lines'
import { keyOf, useScalarSettings, type Chart } from './settings'
import { describe, type Threshold } from './thresholds'
import { MOST_GROUPS, MOST_RUNS } from './useChart'

const props = defineProps<{
  chart: Chart
  lines: Line[]
  crossed: Threshold[]
  ranges?: Ranges
  runCount: number
}>()
const settings = useScalarSettings()

const total = (field: 'non_finite' | 'superseded' | 'duplicates' | 'superseded_non_finite') =>
  props.lines.reduce((sum, { stats }) => sum + stats[field], 0)
const currentNonFinite = computed(() => total('non_finite') - total('superseded_non_finite'))
const replaced = computed(() => total('superseded') - total('duplicates'))
const grouping = useGrouping()
const groupCount = computed(() => (grouping.isOn ? (grouping.groups?.length ?? 0) : 0))
const unplaced = computed(() => props.lines.reduce((sum, line) => sum + line.unplaced, 0))
const hasFewer = computed(() =>
  props.lines.some(({ band }) => band?.count.some((count) => count < band.runs)),
)
const isInterpolated = computed(() =>
  props.lines.some(({ band }) => band?.interpolated.some(Boolean)),
)
const showsOrder = computed(
  () => settings.axis === 'step' && props.lines.some(({ stats }) => stats.in_write_order),
)
const resultCount = computed(() => props.lines.reduce((sum, line) => sum + line.results.length, 0))
const showsAll = computed(() => settings.axis === 'order')
const fitsAll = computed(() => settings.uncut.includes(keyOf(props.chart)))
</script>

<template>
  <div class="remarks">
    <span v-for="rule in crossed" :key="String(rule)" class="chip danger"
      ><Bell />{{ describe(rule) }}</span
    >
    <span v-if="currentNonFinite" class="chip danger" :title="$t('scalars.nonFiniteHelp')">
      {{
        $t(lines[0].band ? 'scalars.nonFiniteRuns' : 'common.nonFinite', [
          formatCount(currentNonFinite),
        ])
      }}
    </span>
    <span
      v-if="total('superseded_non_finite')"
      class="chip warning"
      :title="$t('scalars.nonFiniteHelp')"
    >
      {{ $t('scalars.replacedNonFinite', [formatCount(total('superseded_non_finite'))]) }}
    </span>
    <button
      v-if="ranges?.blowUp !== undefined"
      class="chip warning"
      :title="$t('scalars.blowUpHelp')"
      @click="settings.uncut = toggled(settings.uncut, keyOf(chart))"
    >
      {{
        fitsAll ? $t('scalars.fitBulk') : $t('scalars.offScale', [formatValue(ranges.blowUp, 2)])
      }}
    </button>
    <span v-if="groupCount > MOST_GROUPS" class="chip warning">
      {{ $t('scalars.someGroups', [MOST_GROUPS, formatCount(groupCount)]) }}
    </span>
    <span v-if="hasFewer" class="chip" :title="$t('scalars.fewerRunsHelp')">{{
      $t('scalars.fewerRuns')
    }}</span>
    <span v-if="isInterpolated" class="chip" :title="$t('scalars.interpolatedHelp')">{{
      $t('scalars.interpolated')
    }}</span>
    <span v-if="unplaced" class="chip warning">
      {{ $t('scalars.unplaced', [formatCount(unplaced), settings.xTag || $t('common.time')]) }}
    </span>
    <span v-if="!grouping.isOn && runCount > MOST_RUNS" class="chip warning">
      {{ $t('scalars.someRuns', [MOST_RUNS, formatCount(runCount)]) }}
    </span>
    <button
      v-if="replaced"
      class="chip"
      :title="$t('scalars.supersededHelp')"
      @click="settings.axis = showsAll ? 'step' : 'order'"
    >
      {{
        $t(showsAll ? 'scalars.withSuperseded' : 'common.supersededCount', [formatCount(replaced)])
      }}
    </button>
    <button
      v-if="lines.some(({ spread }) => spread)"
      class="chip"
      :title="$t('scalars.meanAndRangeHelp')"
      @click="settings.axis = 'order'"
    >
      {{ $t('scalars.meanAndRange') }}
    </button>
    <span v-if="showsOrder" class="chip" :title="$t('scalars.inWriteOrderHelp')">
      {{ $t('scalars.inWriteOrder') }}
    </span>
    <span v-if="resultCount" class="chip" :title="$t('scalars.resultsHelp')">
      {{ $t('scalars.results', resultCount) }}
    </span>
    <span v-if="ranges?.hidesPoints" class="chip">{{ $t('scalars.hiddenByLog') }}</span>
  </div>
</template>

<style scoped>
.remarks {
  display: flex;
  flex-wrap: wrap;
  gap: 4px;
  margin-top: -4px;
  padding: 0 12px 2px;
}
</style>
