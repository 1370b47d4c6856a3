<script setup lang="ts">
import { Columns3 } from '@lucide/vue'
import { computed } from 'vue'
import ChoiceList from '@/components/ChoiceList.vue'
import IconButton from '@/components/IconButton.vue'
import LabelledSlider from '@/components/LabelledSlider.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { formatPercent } from '@/lib/format'
import { useExplainSettings } from './settings'
import type { Log } from './useLog'

const props = defineProps<{ log: Log }>()
const settings = useExplainSettings()
const without = (names: string[]) => props.log.methods.filter((one) => !names.includes(one))
const shown = computed({
  get: () => without(settings.hidden),
  set: (names) => (settings.hidden = without(names)),
})
</script>

<template>
  <LabelledSlider
    v-model="settings.opacity"
    :label="$t('explain.overlay')"
    :min="0"
    :max="1"
    :step="0.05"
    :shown="formatPercent(settings.opacity)"
  />
  <PopoverPanel :title="$t('explain.methods')">
    <template #trigger><IconButton :icon="Columns3" :label="$t('explain.methods')" /></template>
    <div class="stack">
      <ChoiceList v-model="shown" :options="log.methods" :label="$t('common.search')" multiple />
    </div>
  </PopoverPanel>
</template>
