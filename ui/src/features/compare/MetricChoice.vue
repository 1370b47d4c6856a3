<script setup lang="ts">
/** The metric of a ranking, with its direction. */
import { computed } from 'vue'
import ChoiceButton from '@/components/ChoiceButton.vue'
import DirectionSwitch, { type Direction, type Goal } from '@/components/DirectionSwitch.vue'
import type { Column } from '@/state/useColumns'
import { isMetric, useCompareSettings } from './settings'

/** `answered` is the direction in the ranking itself, for a metric that is not in `columns`. */
const props = defineProps<{ columns: Column[]; answered?: Direction }>()
const metric = defineModel<string>({ required: true })

const settings = useCompareSettings()
const direction = computed(
  () => props.columns.find(({ name }) => name === metric.value) ?? props.answered,
)

function choose(goal: Goal) {
  // The default metric depends on the directions, and must not change under the user's hand.
  settings.metric = metric.value
  settings.setGoal(metric.value, goal)
}
</script>

<template>
  <ChoiceButton
    v-model="metric"
    :label="$t('table.metric')"
    :options="columns.filter(isMetric).map(({ name }) => name)"
  />
  <DirectionSwitch v-if="metric && direction" :direction @choose="choose" />
</template>
