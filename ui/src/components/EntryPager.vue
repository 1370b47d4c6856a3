<script setup lang="ts">
/** Says which step is shown, and pages through entries that were written for the same step. */
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { formatCount, formatTime } from '@/lib/format'
import type { ChosenEntry } from '@/lib/entries'
import IconButton from './IconButton.vue'

defineProps<{ entry: ChosenEntry }>()
const back = defineModel<number>({ required: true })
</script>

<template>
  <div class="pager row muted figure">
    <span :title="formatTime(entry.wallTime)">{{
      $t('common.atStep', [formatCount(entry.step)])
    }}</span>
    <span v-if="entry.isReplaced" class="chip warning">{{ $t('common.superseded') }}</span>
    <span v-if="entry.versions > 1" class="versions">
      <IconButton
        :icon="ChevronLeft"
        :label="$t('common.earlierVersion')"
        :disabled="entry.version === 1"
        @click="back++"
      />
      {{ entry.version }} / {{ entry.versions }}
      <IconButton
        :icon="ChevronRight"
        :label="$t('common.laterVersion')"
        :disabled="entry.version === entry.versions"
        @click="back--"
      />
    </span>
  </div>
</template>

<style scoped>
.pager {
  flex: none;
  height: 26px;
  font-size: 12px;
}
.versions {
  display: flex;
  align-items: center;
}
</style>
