<script setup lang="ts" generic="Format extends string">
import { Download } from '@lucide/vue'
import ActionMenu from './ActionMenu.vue'
import IconButton from './IconButton.vue'

defineProps<{ formats: Format[] }>()
const emit = defineEmits<{ choose: [format: Format] }>()
</script>

<template>
  <ActionMenu
    :actions="
      formats.map((format) => ({
        label: $t(`formats.${format}`),
        run: () => emit('choose', format),
      }))
    "
  >
    <IconButton :icon="Download" :label="$t('common.download')" />
  </ActionMenu>
</template>
