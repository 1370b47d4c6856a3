<script setup lang="ts">
import type { Component } from 'vue'

withDefaults(defineProps<{ label: string; icon?: Component; pressed?: boolean }>(), {
  pressed: undefined,
})
</script>

<template>
  <button
    type="button"
    class="icon-button"
    :title="label"
    :aria-label="label"
    :aria-pressed="pressed"
  >
    <component :is="icon" v-if="icon" />
    <slot />
  </button>
</template>

<style>
.icon-button {
  display: inline-flex;
  flex: none;
  align-items: center;
  justify-content: center;
  min-width: 26px;
  height: 26px;
  border-radius: 6px;
  color: var(--muted);
  font-size: 11px;
  font-weight: 600;
}
.icon-button:hover:enabled,
.icon-button[data-state='open'] {
  background: var(--hover);
  color: var(--text);
}
.icon-button[aria-pressed='true'] {
  background: var(--accent-soft);
  color: var(--accent);
}
</style>
