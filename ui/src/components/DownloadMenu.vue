<script setup lang="ts" generic="Format extends string">
import { Download } from '@lucide/vue'
import {
  DropdownMenuContent,
  DropdownMenuItem,
  DropdownMenuPortal,
  DropdownMenuRoot,
  DropdownMenuTrigger,
} from 'reka-ui'
import IconButton from './IconButton.vue'

defineProps<{ formats: Format[] }>()
const emit = defineEmits<{ choose: [format: Format] }>()
</script>

<template>
  <DropdownMenuRoot :modal="false">
    <DropdownMenuTrigger as-child>
      <IconButton :icon="Download" :label="$t('common.download')" />
    </DropdownMenuTrigger>
    <DropdownMenuPortal>
      <DropdownMenuContent class="menu floating" align="end" :side-offset="4">
        <DropdownMenuItem
          v-for="format in formats"
          :key="format"
          class="menu-item"
          @select="emit('choose', format)"
        >
          {{ $t(`formats.${format}`) }}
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
