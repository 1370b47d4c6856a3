<script setup lang="ts">
import { RotateCcw } from '@lucide/vue'
import { computed, shallowReactive } from 'vue'
import IconButton from '@/components/IconButton.vue'
import LabelledSlider from '@/components/LabelledSlider.vue'
import SeriesGrid from '@/components/SeriesGrid.vue'
import StepSlider from '@/components/StepSlider.vue'
import { numberParameter, optionalNumberParameter } from '@/state/address'
import ImageCard from './ImageCard.vue'

const step = optionalNumberParameter('step')
const brightness = numberParameter('brightness', 1, 0, 3)
const contrast = numberParameter('contrast', 1, 0, 3)

/** The slider stops at every step of any card in view. */
const stepsByCard = shallowReactive(new Map<symbol, number[]>())
const steps = computed(() => [...new Set([...stepsByCard.values()].flat())].sort((a, b) => a - b))
const report = (card: symbol, list?: number[]) =>
  list ? stepsByCard.set(card, list) : stepsByCard.delete(card)
const percent = (share: number) => `${Math.round(share * 100)}%`
</script>

<template>
  <SeriesGrid kind="image" :card-width="300" :card-height="264">
    <template #toolbar>
      <StepSlider v-model="step" :steps />
      <LabelledSlider
        v-model="brightness"
        :label="$t('images.brightness')"
        :min="0"
        :max="3"
        :step="0.05"
        :shown="percent(brightness)"
      />
      <div class="row">
        <LabelledSlider
          v-model="contrast"
          :label="$t('images.contrast')"
          :min="0"
          :max="3"
          :step="0.05"
          :shown="percent(contrast)"
        />
        <IconButton
          :icon="RotateCcw"
          :label="$t('images.reset')"
          :disabled="brightness === 1 && contrast === 1"
          @click="brightness = contrast = 1"
        />
      </div>
    </template>
    <template #default="{ card }">
      <ImageCard
        v-bind="card"
        :step
        :filter="`brightness(${brightness}) contrast(${contrast})`"
        :report
      />
    </template>
  </SeriesGrid>
</template>
