<script setup lang="ts">
import type { Plot } from './axes'

defineProps<{ plot: Plot; at: number }>()
</script>

<template>
  <line
    class="cursor"
    :x1="plot.x(at)"
    :x2="plot.x(at)"
    :y1="plot.frame.top"
    :y2="plot.frame.bottom"
  />
</template>
