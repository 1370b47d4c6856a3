<script setup lang="ts">
/** A button that shows one chosen name, and opens a list of the others. */
import { ChevronDown } from '@lucide/vue'
import { ref } from 'vue'
import ChoiceList from './ChoiceList.vue'
import PopoverPanel from './PopoverPanel.vue'

defineProps<{ options: string[]; label: string }>()
const chosen = defineModel<string>({ required: true })
const isOpen = ref(false)
/** Arrow keys tick as they go, so only a pointer or Enter is a final choice. */
const closeAfter = (event: Event) =>
  (event instanceof KeyboardEvent ||
    ((event as MouseEvent).detail && (event.target as Element).closest('.options'))) &&
  setTimeout(() => (isOpen.value = false))
</script>

<template>
  <PopoverPanel v-model:open="isOpen" :title="label">
    <template #trigger>
      <button class="button choice" :title="chosen">
        <span class="muted">{{ label }}</span>
        <span class="clipped at-start"
          ><bdi>{{ chosen }}</bdi></span
        >
        <ChevronDown class="muted" />
      </button>
    </template>
    <div class="stack" @click="closeAfter" @keydown.enter="closeAfter">
      <ChoiceList
        :model-value="[chosen]"
        :options
        :label="$t('common.search')"
        @update:model-value="chosen = $event[0]"
      />
    </div>
  </PopoverPanel>
</template>

<style scoped>
.choice {
  max-width: 280px;
}
</style>
