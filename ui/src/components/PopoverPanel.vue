<script setup lang="ts">
import { PopoverContent, PopoverPortal, PopoverRoot, PopoverTrigger } from 'reka-ui'

defineProps<{ title: string }>()
</script>

<template>
  <PopoverRoot v-slot="{ open }">
    <PopoverTrigger as-child><slot name="trigger" /></PopoverTrigger>
    <PopoverPortal>
      <PopoverContent
        class="popover floating stack"
        align="end"
        :side-offset="4"
        :collision-padding="8"
      >
        <h3>{{ title }}</h3>
        <slot v-if="open" />
      </PopoverContent>
    </PopoverPortal>
  </PopoverRoot>
</template>

<style>
.popover {
  max-width: 560px;
  max-height: var(--reka-popover-content-available-height);
  padding: 12px;
  overflow: auto;
}
</style>
