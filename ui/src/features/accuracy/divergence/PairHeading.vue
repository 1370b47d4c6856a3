<script setup lang="ts">
/** The chosen pair of calls, and the way to its neighbours. */
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { computed } from 'vue'
import IconButton from '@/components/IconButton.vue'
import { formatValue } from '@/lib/format'
import { useDivergenceSettings } from './settings'
import { TONES } from './texts'
import { useComparison } from './useComparison'

const [settings, comparison] = [useDivergenceSettings(), useComparison()]
const call = computed(() => comparison.calls?.[comparison.position])

function move(by: number) {
  const at = Math.min(Math.max(comparison.position + by, 0), comparison.calls!.length - 1)
  ;[settings.at, settings.tensor, settings.slice] = [at, undefined, '']
}
</script>

<template>
  <header v-if="call" class="row">
    <IconButton :icon="ChevronLeft" :label="$t('comparison.previous')" @click="move(-1)" />
    <IconButton :icon="ChevronRight" :label="$t('comparison.next')" @click="move(1)" />
    <h2 class="clipped">{{ call.name ?? call.golden_name }}</h2>
    <span class="chip" :class="TONES[call.verdict]">{{ $t(`callVerdicts.${call.verdict}`) }}</span>
    <span v-if="call.error !== null" class="muted figure">
      {{ $t('comparison.error') }} {{ formatValue(call.error, 3) }} · {{ $t('comparison.allowed') }}
      {{ formatValue(call.allowed, 3) }}
    </span>
    <span class="grow" />
    <slot />
  </header>
</template>

<style scoped>
h2 {
  font-size: 15px;
}
</style>
