<script setup lang="ts">
/** A long name gives way in its middle, since those of a sweep differ at their end. */
import { computed } from 'vue'

const props = defineProps<{ name: string }>()

const [SHORT, END] = [16, 6]
const parts = computed(() => {
  const letters = [...props.name]
  const cut = letters.length > SHORT ? -END : letters.length
  return [letters.slice(0, cut).join(''), letters.slice(cut).join('')]
})
</script>

<template>
  <span class="parts">
    <span class="clipped">{{ parts[0] }}</span>
    <span v-if="parts[1]" class="end">{{ parts[1] }}</span>
  </span>
</template>

<style scoped>
.parts {
  display: flex;
  min-width: 0;
  overflow: hidden;
}
.parts > * {
  white-space: pre;
}
.end {
  flex: none;
}
</style>
