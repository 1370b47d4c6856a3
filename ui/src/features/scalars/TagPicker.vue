<script setup lang="ts">
/** Puts further tags on a chart. */
import { Layers } from '@lucide/vue'
import { PopoverClose } from 'reka-ui'
import { ref } from 'vue'
import ChoiceList from '@/components/ChoiceList.vue'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { useTags } from '@/state/tags'
import { useScalarSettings, type Chart } from './settings'

defineProps<{ chart: Chart }>()

const tags = useTags()
const settings = useScalarSettings()
const chosen = ref<string[]>([])
</script>

<template>
  <PopoverPanel :title="$t('scalars.combine')">
    <template #trigger>
      <IconButton :icon="Layers" :label="$t('scalars.combine')" @click="chosen = [...chart]" />
    </template>
    <ChoiceList
      v-model="chosen"
      :options="[...new Set([...chart, ...tags.of('scalar')])]"
      :label="$t('views.filterTags')"
      multiple
    />
    <PopoverClose
      class="button"
      :aria-label="$t('scalars.pinTogether')"
      :disabled="!chosen.length"
      @click="settings.combine(chart, chosen)"
    >
      {{ $t('scalars.pinTogether') }}
    </PopoverClose>
  </PopoverPanel>
</template>

<style scoped>
.button {
  justify-content: center;
}
</style>
