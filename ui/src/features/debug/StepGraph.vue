<script setup lang="ts">
/** The data flow of one step, coloured by hits. */
import { api, body } from '@/api/client'
import CallGraph from './CallGraph.vue'
import { useDumpList, type Frame } from './useDumps'
import { useWatchpoints } from './useWatchpoints'

defineProps<{ frame: Frame; count: number; chosen?: number }>()
const emit = defineEmits<{ choose: [place: number] }>()
const isFull = defineModel<boolean>('full')

const [dumps, watchpoints] = [useDumpList(), useWatchpoints()]
</script>

<template>
  <CallGraph
    v-model:full="isFull"
    :title="$t('tabs.graph')"
    :dump="frame.name"
    :digest="dumps.digestOf(frame.name)"
    :query="watchpoints.list && { ...frame, watchpoints: watchpoints.list }"
    :send="(asked, signal) => body(api.POST('/api/dump/picture', { body: asked, signal }))"
    :count
    :chosen
    @choose="emit('choose', $event)"
  />
</template>
