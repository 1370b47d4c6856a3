<script setup lang="ts">
/** Counts the slices with a text in their name, and steps through them in time. */
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { shallowRef, watch } from 'vue'
import { api, body } from '@/api/client'
import IconButton from '@/components/IconButton.vue'
import SearchInput from '@/components/SearchInput.vue'
import { formatCount } from '@/lib/format'
import { useAddress } from '@/state/address'
import { useProfileSettings } from '../settings'
import { useProfileRequest } from '../useProfiles'
import { useSearch } from '../useTable'
import type { Timeline } from './useTimeline'

const { timeline } = defineProps<{ timeline: Timeline }>()

const [address, settings, text] = [useAddress(), useProfileSettings(), useSearch()]
/** A link that only names a text leads to its first hit. Typing alone moves nothing. */
const isLinked = settings.search && settings.slice === undefined && !settings.window
const move = shallowRef<{ text: string; after?: number; backwards?: boolean } | undefined>(
  isLinked ? { text: settings.search } : undefined,
)
const { data, error } = useProfileRequest(
  () => {
    const own = move.value?.text === settings.search ? move.value : undefined
    return (own?.text ?? text.value)
      ? {
          ...timeline.source.value,
          text: text.value,
          since: settings.steps && timeline.steps.value[0]?.start,
          ...own,
          moves: !!own,
        }
      : undefined
  },
  async ({ moves, ...query }, signal) => ({
    moves,
    ...(await body(api.GET('/api/profile/search', { params: { query }, signal }))),
  }),
)
watch(data, (hit, before) => {
  if (isLinked && !before) address.amend()
  if (hit?.moves && hit.slice) timeline.reveal(hit.slice)
})

function step(backwards: boolean) {
  move.value = { text: settings.search, after: settings.slice, backwards }
}
defineExpose({ find: (text: string) => (move.value = { text: (settings.search = text) }) })
</script>

<template>
  <span class="row finder">
    <SearchInput
      v-model="settings.search"
      :label="$t('timeline.search')"
      :title="$t('timeline.searchHelp')"
      @keydown.enter="step($event.shiftKey)"
    />
    <span v-if="settings.search && error" class="error clipped">{{ error }}</span>
    <template v-else-if="settings.search && data">
      <IconButton
        :icon="ChevronLeft"
        :label="$t('timeline.previous')"
        :disabled="!data.count"
        @click="step(true)"
      />
      <span class="muted figure" role="status">
        {{
          data.slice && data.slice.id === settings.slice ? `${formatCount(data.place + 1)} / ` : ''
        }}{{ formatCount(data.count) }}
      </span>
      <IconButton
        :icon="ChevronRight"
        :label="$t('timeline.next')"
        :disabled="!data.count"
        @click="step(false)"
      />
    </template>
  </span>
</template>

<style scoped>
.finder {
  flex: none;
  gap: 3px;
}
.search {
  width: 230px;
}
</style>
