<script setup lang="ts">
/** The tab's views, and after them the choices of the one that is shown. */
import ViewLinks from '@/components/ViewLinks.vue'
import { useAccuracySettings, VIEWS } from './settings'

const settings = useAccuracySettings()
</script>

<template>
  <div class="toolbar row">
    <ViewLinks :views="VIEWS" :current="settings.view" :to="settings.to" names="accuracyViews" />
    <slot />
  </div>
</template>

<style scoped>
.toolbar {
  column-gap: 10px;
}
</style>
