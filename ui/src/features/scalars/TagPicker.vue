<script setup lang="ts">
/** Puts further tags on a chart. */
import { Layers } from '@lucide/vue'
import { PopoverClose } from 'reka-ui'
import { ref } from 'vue'
import IconButton from '@/components/IconButton.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import SearchInput from '@/components/SearchInput.vue'
import { matcher } from '@/lib/names'
import { useTags } from '@/state/tags'
import { useScalarSettings, type Chart } from './settings'

defineProps<{ chart: Chart }>()

const MOST_LISTED = 100

const tags = useTags()
const settings = useScalarSettings()
const query = ref('')
const chosen = ref<string[]>([])
const matching = (chart: Chart) =>
  [...new Set([...chart, ...tags.of('scalar')])].filter(matcher(query.value))
</script>

<template>
  <PopoverPanel :title="$t('scalars.combine')">
    <template #trigger>
      <IconButton :icon="Layers" :label="$t('scalars.combine')" @click="chosen = [...chart]" />
    </template>
    <SearchInput v-model="query" :label="$t('views.filterTags')" />
    <div v-for="found in [matching(chart)]" :key="found.length" class="tags">
      <label v-for="tag in found.slice(0, MOST_LISTED)" :key="tag" class="row">
        <input v-model="chosen" type="checkbox" :value="tag" />
        <span class="clipped">{{ tag }}</span>
      </label>
      <p v-if="found.length > MOST_LISTED" class="muted">
        {{ $t('common.more', [found.length - MOST_LISTED]) }}
      </p>
    </div>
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
.tags {
  width: 280px;
  max-height: 230px;
  overflow: auto;
}
label {
  height: 26px;
  cursor: pointer;
}
input {
  margin: 0;
  accent-color: var(--accent);
}
.button {
  justify-content: center;
}
</style>
