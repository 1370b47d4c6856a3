<script setup lang="ts">
import { useAppearance } from '@/state/appearance'

/** `run` is a name, or the number of a group. */
defineProps<{ run: string | number; dash?: number[] }>()
const appearance = useAppearance()
</script>

<template>
  <svg :width="dash ? 22 : 10" height="10" aria-hidden="true">
    <path
      v-if="dash"
      d="M1 5h20"
      stroke-width="2"
      :stroke="appearance.colorOf(run)"
      :stroke-dasharray="dash.join(' ')"
    />
    <circle v-else cx="5" cy="5" r="4" :fill="appearance.colorOf(run)" />
  </svg>
</template>

<style scoped>
svg {
  flex: none;
  stroke-linecap: round;
}
</style>
