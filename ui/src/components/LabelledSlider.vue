<script setup lang="ts">
defineProps<{ label: string; min: number; max: number; step: number; shown: string }>()
const value = defineModel<number>({ required: true })
</script>

<template>
  <label class="slider row">
    <span class="muted">{{ label }}</span>
    <!-- The value comes after the limits, which would otherwise clamp it as they were before. -->
    <input
      type="range"
      :min
      :max
      :step
      :value
      :aria-label="label"
      :aria-valuetext="shown"
      @input="value = ($event.target as HTMLInputElement).valueAsNumber"
    />
    <output class="figure">{{ shown }}</output>
  </label>
</template>

<style scoped>
.slider {
  flex: none;
  white-space: nowrap;
}
input {
  flex: 1;
  width: 96px;
  min-width: 60px;
  margin: 0;
  accent-color: var(--accent);
}
output {
  min-width: 34px;
}
</style>
