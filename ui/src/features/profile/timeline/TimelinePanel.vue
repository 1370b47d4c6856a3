<script setup lang="ts">
import { Download, MoveUpRight, Scan, ZoomIn, ZoomOut } from '@lucide/vue'
import { useTemplateRef } from 'vue'
import { addressOf } from '@/api/client'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import { useProfileSettings } from '../settings'
import { useProfiles, type Facts } from '../useProfiles'
import SliceSearch from './SliceSearch.vue'
import TimelineAside from './TimelineAside.vue'
import TimelineCanvas from './TimelineCanvas.vue'
import { useTimeline } from './useTimeline'
import { zoomed } from './window'

/** It has the `facts` of one profile, or some `ranks` of a job. */
const props = defineProps<{ facts?: Facts; ranks?: number[] }>()

const [settings, profiles] = [useProfileSettings(), useProfiles()]
const timeline = useTimeline(() => props.ranks ?? [])
const { lines, error, window } = timeline
const search = useTemplateRef('search')
</script>

<template>
  <PendingState v-if="!lines" :error />
  <div v-else class="panel">
    <div class="main grow">
      <div class="controls row">
        <slot />
        <SliceSearch ref="search" :timeline />
        <span class="grow" />
        <span class="row zoom">
          <IconButton
            :icon="ZoomIn"
            :label="$t('timeline.zoomIn')"
            @click="window = zoomed(window, 0.5, 0.5)"
          />
          <IconButton
            :icon="ZoomOut"
            :label="$t('timeline.zoomOut')"
            @click="window = zoomed(window, 2, 0.5)"
          />
          <IconButton
            :icon="Scan"
            :label="$t('common.resetZoom')"
            :disabled="!settings.window"
            @click="settings.window = undefined"
          />
        </span>
        <button
          class="button"
          :aria-pressed="settings.hasArrows"
          @click="settings.hasArrows = !settings.hasArrows"
        >
          <MoveUpRight />{{ $t('timeline.arrows') }}
        </button>
        <a
          v-if="facts"
          class="button"
          :href="addressOf('/api/profile/export', profiles.chosen)"
          download
          :title="$t('timeline.exportHelp')"
        >
          <Download />Perfetto
        </a>
      </div>
      <TimelineCanvas :timeline :lines />
    </div>
    <TimelineAside :timeline :facts @find="search?.find($event)" />
  </div>
</template>

<style scoped>
.panel {
  display: flex;
  flex: 1;
  min-height: 0;
}
.main {
  display: flex;
  flex-direction: column;
}
.controls {
  flex: none;
  padding: 7px 12px;
  border-bottom: 1px solid var(--border);
  background: var(--surface);
}
.zoom {
  gap: 0;
}
</style>
