<script setup lang="ts">
/** Chooses among recorded steps. With no step chosen, it follows the latest. */
import { computed } from 'vue'
import { formatCount } from '@/lib/format'
import { countUpTo } from '@/lib/search'
import LabelledSlider from './LabelledSlider.vue'

const props = defineProps<{ steps: number[] }>()
const step = defineModel<number>()

const index = computed({
  get: () => Math.max(countUpTo(props.steps, step.value ?? Infinity) - 1, 0),
  set: (at) => (step.value = props.steps[at]),
})
</script>

<template>
  <div class="steps row">
    <LabelledSlider
      v-model="index"
      class="slider"
      :label="$t('common.step')"
      :min="0"
      :max="Math.max(steps.length - 1, 0)"
      :step="1"
      :shown="steps.length ? formatCount(steps[index]) : '–'"
    />
    <button class="button" :aria-pressed="step === undefined" @click="step = undefined">
      {{ $t('common.latest') }}
    </button>
  </div>
</template>

<style scoped>
.steps {
  flex: 1 0 280px;
  max-width: 620px;
}
.steps .slider {
  flex: 1;
}
</style>
