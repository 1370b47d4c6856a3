<script setup lang="ts">
/** What runs along the charts: one of the fixed axes, or any scalar. */
import { ChevronDown } from '@lucide/vue'
import ChoiceList from '@/components/ChoiceList.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { useTags } from '@/state/tags'
import { AXES, useScalarSettings, type AxisName } from './settings'

const tags = useTags()
const settings = useScalarSettings()
const choices: readonly AxisName[] = AXES
</script>

<template>
  <div class="row">
    <SegmentedControl v-model="settings.axis" :label="$t('scalars.axis')" :choices names="axes" />
    <PopoverPanel :title="$t('scalars.byScalar')">
      <template #trigger>
        <button
          class="button"
          :aria-pressed="!!settings.xTag"
          :aria-label="$t('scalars.byScalar')"
          :title="$t('scalars.byScalar')"
        >
          <span v-if="settings.xTag" class="clipped">{{ settings.xTag }}</span>
          <ChevronDown />
        </button>
      </template>
      <ChoiceList
        :model-value="[settings.xTag]"
        :options="tags.of('scalar')"
        :label="$t('views.filterTags')"
        @update:model-value="settings.xTag = $event[0]"
      />
    </PopoverPanel>
  </div>
</template>

<style scoped>
.row {
  gap: 2px;
}
.button {
  max-width: 170px;
  padding: 0 6px;
}
</style>
