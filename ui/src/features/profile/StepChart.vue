<script setup lang="ts">
/** A drag chooses steps, and a click opens one in the timeline. */
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import ChartCard from '@/components/ChartCard.vue'
import { formatNanoseconds, formatShare } from '@/lib/format'
import type { Size } from '@/plot/axes'
import type { Range } from '@/plot/ranges'
import { useAppearance } from '@/state/appearance'
import { useProfileSettings } from './settings'
import { drawBars, type Layer } from './stepBars'
import type { Facts } from './useProfiles'

const props = defineProps<{ title: string; numbers: number[]; layers: Layer[]; facts: Facts }>()

const [router, appearance, settings] = [useRouter(), useAppearance(), useProfileSettings()]
const layers = computed(() => props.layers.filter(({ values }) => values.some(Boolean)))
const hasTimeline = computed(() => props.facts.views.includes('timeline'))

const draw = (size: Size) => drawBars(size, props.numbers, layers.value, appearance.theme)
const placeOf = (x: number) => Math.min(Math.max(Math.round(x), 0), props.numbers.length - 1)
const totalOf = (place: number) => layers.value.reduce((sum, { values }) => sum + values[place], 0)
const table = () => [
  ['step', ...layers.value.map(({ label }) => `${label} (ns)`)],
  ...props.numbers.map((step, place) => [step, ...layers.value.map(({ values }) => values[place])]),
]

function choose(range?: Range) {
  settings.steps = range?.map((x) => props.numbers[placeOf(x)]) as Range | undefined
}

function open(x: number) {
  const step = props.numbers[placeOf(x)]
  if (hasTimeline.value) void router.push(settings.to('timeline', { steps: `${step}~${step}` }))
}
</script>

<template>
  <ChartCard
    :title
    :note="$t(hasTimeline ? 'profile.chartHelpTimeline' : 'profile.chartHelp')"
    :draw
    :legend="layers"
    :table
    zoomable
    @zoom="choose"
    @pick="open"
  >
    <template #tooltip="{ plot, pointer }">
      <table v-for="place in [placeOf(plot.x.invert(pointer.x))]" :key="place" class="table figure">
        <tbody>
          <tr>
            <td>
              <b>{{ $t('common.atStep', [numbers[place]]) }}</b>
            </td>
            <td>
              <b>{{ formatNanoseconds(totalOf(place)) }}</b>
            </td>
          </tr>
          <template v-for="{ label, color, values } in layers.toReversed()" :key="label">
            <tr v-if="values[place]">
              <td><span class="dot" :style="{ background: color }" /> {{ label }}</td>
              <td>{{ formatNanoseconds(values[place]) }}</td>
              <td class="muted">{{ formatShare(values[place] / totalOf(place)) }}</td>
            </tr>
          </template>
        </tbody>
      </table>
    </template>
  </ChartCard>
</template>
