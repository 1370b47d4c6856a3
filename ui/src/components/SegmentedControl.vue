<script setup lang="ts" generic="T extends string">
import { RadioGroupItem, RadioGroupRoot } from 'reka-ui'

/** `names` is the key of the messages that name the choices. */
defineProps<{ label: string; choices: readonly T[]; names: string }>()
const chosen = defineModel<T>({ required: true })
</script>

<template>
  <RadioGroupRoot v-model="chosen" class="segments" orientation="horizontal" :aria-label="label">
    <RadioGroupItem v-for="choice in choices" :key="choice" :value="choice" class="segment">
      {{ $t(`${names}.${choice}`) }}
    </RadioGroupItem>
  </RadioGroupRoot>
</template>

<style>
.segments {
  display: inline-flex;
  flex: none;
  height: 28px;
  padding: 2px;
  border: 1px solid var(--border);
  border-radius: 6px;
  background: var(--surface);
}
.segment {
  padding: 0 9px;
  border-radius: 4px;
  color: var(--muted);
  white-space: nowrap;
}
.segment:hover {
  color: var(--text);
}
.segment[data-state='checked'] {
  background: var(--accent-soft);
  color: var(--accent);
}
</style>
