<script setup lang="ts">
import { ZoomOut } from '@lucide/vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import SeriesGrid from '@/components/SeriesGrid.vue'
import { choiceParameter, rangeParameter } from '@/state/address'
import DistributionCard from './DistributionCard.vue'
import { FORMS } from './drawing'

/** What an end that is left empty stands for. */
const ENDS = [-1e18, 1e18]

const form = choiceParameter('form', FORMS)
const steps = rangeParameter('steps')

function setEnd(end: number, { target }: Event) {
  const range = [...(steps.value ?? ENDS)]
  const typed = (target as HTMLInputElement).valueAsNumber
  range[end] = Number.isNaN(typed) ? ENDS[end] : typed
  // An end that is typed beyond the other is the start of a new range.
  if (range[0] > range[1]) range[1 - end] = ENDS[1 - end]
  if (range[0] === range[1]) range[1] += 0.5
  steps.value = range.every((value, i) => value === ENDS[i]) ? undefined : [range[0], range[1]]
}
const shownEnd = (end: number) =>
  steps.value && steps.value[end] !== ENDS[end]
    ? (end ? Math.floor : Math.ceil)(steps.value[end])
    : ''
</script>

<template>
  <SeriesGrid kind="histogram" :card-width="300" :card-height="264">
    <template #toolbar>
      <SegmentedControl
        v-model="form"
        :label="$t('histograms.form')"
        :choices="FORMS"
        names="forms"
      />
      <div class="row">
        <span class="muted">{{ $t('histograms.steps') }}</span>
        <input
          v-for="(name, end) in ['from', 'to']"
          :key="name"
          class="field"
          type="number"
          :placeholder="$t(`histograms.${name}`)"
          :aria-label="$t(`histograms.${name}`)"
          :value="shownEnd(end)"
          @change="setEnd(end, $event)"
        />
        <button class="button" :disabled="!steps" @click="steps = undefined">
          <ZoomOut />{{ $t('common.resetZoom') }}
        </button>
      </div>
    </template>
    <template #default="{ card }">
      <DistributionCard v-bind="card" v-model:zoom="steps" kind="histogram" :form />
    </template>
  </SeriesGrid>
</template>

<style scoped>
input {
  width: 92px;
}
</style>
