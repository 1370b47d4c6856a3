<script setup lang="ts">
/** A watchpoint with its hits counted, and with what it could not judge. */
import { Pencil, Trash2 } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import IconButton from '@/components/IconButton.vue'
import { formatCount } from '@/lib/format'
import { parameterText } from './texts'
import { useWatchpoints, type Watchpoint } from './useWatchpoints'

const props = defineProps<{
  watchpoint: Watchpoint
  tally?: Schemas['WatchpointTally']
  isChosen: boolean
}>()
const emit = defineEmits<{ choose: []; switch: [isOn: boolean]; edit: []; remove: [] }>()

/** MindSpore's error bits. */
const OBSTACLES = { nan: 1, inf: 2, noPrevious: 4, memory: 8, noValue: 32 }

const [watchpoints, { t }] = [useWatchpoints(), useI18n()]
const title = computed(() => t(`conditions.${props.watchpoint.condition}`))
const details = computed(() => {
  const { parameters, nodes, types } = props.watchpoint
  const thresholds = Object.entries(parameters).map((pair) => parameterText(...pair))
  return [...nodes, ...types.slice(0, 1), ...thresholds].join(' · ')
})
const unjudged = computed(() =>
  Object.entries(OBSTACLES).flatMap(([name, bit]) => {
    const own = props.tally?.unjudged.filter(({ obstacle }) => (obstacle & -obstacle) === bit) ?? []
    const count = own.reduce((sum, one) => sum + one.count, 0)
    return count ? [t(`obstacles.${name}`, [formatCount(count)])] : []
  }),
)
</script>

<template>
  <li :class="{ chosen: isChosen }">
    <div class="row">
      <input
        type="checkbox"
        :checked="watchpoint.is_on"
        :aria-label="title"
        @change="emit('switch', ($event.target as HTMLInputElement).checked)"
      />
      <button class="title grow row" :aria-pressed="isChosen" @click="emit('choose')">
        <span class="clipped">{{ title }}</span>
        <span v-if="tally?.count" class="chip warning figure">{{ formatCount(tally.count) }}</span>
      </button>
      <IconButton :icon="Pencil" :label="$t('watch.edit')" @click="emit('edit')" />
      <IconButton :icon="Trash2" :label="$t('watch.remove')" @click="emit('remove')" />
    </div>
    <p v-if="details" class="muted">{{ details }}</p>
    <p v-if="tally?.count" lang="en">
      {{ watchpoints.conditions.get(watchpoint.condition)?.advice }}
    </p>
    <p v-if="unjudged.length" class="muted">{{ $t('watch.unjudged', [unjudged.join(', ')]) }}</p>
  </li>
</template>

<style scoped>
li {
  padding: 4px 6px 4px 12px;
  border-top: 1px solid var(--grid);
}
.chosen {
  background: var(--accent-soft);
}
li > .row {
  gap: 2px;
}
.title {
  height: 26px;
  padding-left: 6px;
  font-weight: 500;
}
p {
  padding: 0 6px 2px 21px;
  font-size: 12px;
  overflow-wrap: anywhere;
}
</style>
