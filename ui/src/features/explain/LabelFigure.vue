<script setup lang="ts">
/** A label, whether the network got it right, and its probability with the interval. */
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { formatShare } from '@/lib/format'
import { labelName, type Log } from './useLog'

const props = defineProps<{ log: Log; prediction: Schemas['Prediction'] }>()

const TONES = { TP: 'good', FP: 'danger', FN: 'warning', guess: '', predicted: 'accent' }

const outcome = computed(() => {
  const { is_true, is_predicted } = props.prediction
  if (!is_predicted) return is_true ? 'FN' : 'guess'
  return is_true ? 'TP' : props.log.confusion.length ? 'FP' : 'predicted'
})
const across = (from: number, to: number) => ({
  left: `${100 * from}%`,
  width: `${100 * (to - from)}%`,
})
</script>

<template>
  <div class="label">
    <b :title="labelName(log, prediction.label)">{{ labelName(log, prediction.label) }}</b>
    <span class="chip" :class="TONES[outcome]">{{ $t(`labelOutcomes.${outcome}`) }}</span>
    <template v-if="prediction.probability !== null">
      <div class="track" aria-hidden="true">
        <span class="level" :style="across(0, prediction.probability)" />
        <span
          v-if="prediction.low !== null && prediction.high !== null"
          class="interval"
          :style="across(prediction.low, prediction.high)"
        />
      </div>
      <p class="figure">
        {{ formatShare(prediction.probability) }}
        <span
          v-if="prediction.low !== null && prediction.high !== null"
          class="muted"
          :title="$t('explain.interval')"
        >
          {{ Math.round(100 * prediction.low) }}–{{ Math.round(100 * prediction.high) }} %
        </span>
      </p>
    </template>
  </div>
</template>

<style scoped>
.label {
  display: flex;
  flex-direction: column;
  align-items: start;
  gap: 5px;
  width: 150px;
}
b {
  max-height: 58px;
  overflow: hidden;
  font-weight: 600;
  overflow-wrap: anywhere;
}
.track {
  position: relative;
  width: 100%;
  height: 6px;
  margin-top: 4px;
  border-radius: 3px;
  background: var(--hover);
}
.track span {
  position: absolute;
  inset-block: 0;
  max-width: 100%;
}
.level {
  border-radius: 3px;
  background: var(--accent);
  opacity: 0.55;
}
.track .interval {
  inset-block: -2px;
  border-inline: 1px solid var(--text);
  background: linear-gradient(var(--text), var(--text)) center / 100% 1px no-repeat;
}
p .muted {
  margin-left: 4px;
}
</style>
