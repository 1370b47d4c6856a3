<script setup lang="ts">
import { X } from '@lucide/vue'
import { computed } from 'vue'
import IconButton from '@/components/IconButton.vue'
import { nearestIndex } from '@/lib/search'
import type { Steps } from './settings'

const { numbers } = defineProps<{ numbers: number[]; label: string }>()
const steps = defineModel<Steps>()

const shown = computed(() => steps.value ?? [numbers[0], numbers.at(-1)!])

/** One end pushes the other along. */
function move(end: number, field: HTMLInputElement) {
  const typed = Number.isNaN(field.valueAsNumber) ? shown.value[end] : field.valueAsNumber
  const step = numbers[nearestIndex(numbers, typed)]
  const [first, last] = shown.value
  steps.value = end ? [Math.min(first, step), step] : [step, Math.max(last, step)]
  field.valueAsNumber = step
}
</script>

<template>
  <span v-if="numbers.length > 1 || steps" class="row range" role="group" :aria-label="label">
    <span class="muted">{{ $t('profileViews.steps') }}</span>
    <template v-for="(name, end) in ['firstStep', 'lastStep']" :key="name">
      <span v-if="end" class="muted">–</span>
      <input
        class="field figure"
        type="number"
        :value="shown[end]"
        :min="numbers[0]"
        :max="numbers.at(-1)"
        :aria-label="$t(`profile.${name}`)"
        @change="move(end, $event.target as HTMLInputElement)"
      />
    </template>
    <IconButton v-if="steps" :icon="X" :label="$t('profile.allSteps')" @click="steps = undefined" />
  </span>
</template>

<style scoped>
.range {
  flex: none;
  gap: 5px;
}
input {
  width: 68px;
  padding-right: 2px;
}
</style>
