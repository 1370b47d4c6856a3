<script setup lang="ts">
/** A menu that opens from the button in its slot. */
import {
  DropdownMenuContent,
  DropdownMenuItem,
  DropdownMenuPortal,
  DropdownMenuRoot,
  DropdownMenuTrigger,
} from 'reka-ui'

defineProps<{ actions: { label: string; run: () => unknown }[] }>()
</script>

<template>
  <DropdownMenuRoot :modal="false">
    <DropdownMenuTrigger as-child><slot /></DropdownMenuTrigger>
    <DropdownMenuPortal>
      <DropdownMenuContent class="menu floating" align="end" :side-offset="4">
        <DropdownMenuItem
          v-for="{ label, run } in actions"
          :key="label"
          class="menu-item"
          @select="run"
        >
          {{ label }}
        </DropdownMenuItem>
      </DropdownMenuContent>
    </DropdownMenuPortal>
  </DropdownMenuRoot>
</template>

<style>
.menu {
  padding: 4px;
}
.menu-item {
  padding: 5px 10px;
  border-radius: 5px;
  outline: 0;
  cursor: pointer;
}
.menu-item[data-highlighted] {
  background: var(--hover);
}
</style>
