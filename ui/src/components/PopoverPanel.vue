<script setup lang="ts">
import { PopoverContent, PopoverPortal, PopoverRoot, PopoverTrigger } from 'reka-ui'

defineProps<{ title: string }>()
const isOpen = defineModel<boolean>('open', { default: false })
</script>

<template>
  <PopoverRoot v-model:open="isOpen">
    <PopoverTrigger as-child><slot name="trigger" /></PopoverTrigger>
    <PopoverPortal>
      <PopoverContent
        class="popover floating stack"
        align="end"
        :side-offset="4"
        :collision-padding="8"
      >
        <h3>{{ title }}</h3>
        <slot v-if="isOpen" />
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
