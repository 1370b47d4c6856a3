<script setup lang="ts">
/** From a name to the other views that have it. */
import { RouterLink } from 'vue-router'
import { useProfileSettings, type View } from './settings'
import type { Facts } from './useProfiles'

defineProps<{ facts: Facts; name: string; views: Partial<Record<View, Record<string, string>>> }>()
const settings = useProfileSettings()

/** A template's name can be longer than an address may be. */
const LONGEST_SEARCH = 300
</script>

<template>
  <p class="row links">
    <template v-for="(more, view) in views" :key="view">
      <RouterLink
        v-if="facts.views.includes(view)"
        class="link"
        :to="settings.to(view, { search: name.slice(0, LONGEST_SEARCH), ...more })"
      >
        {{ $t(`profileLinks.${view}`) }}
      </RouterLink>
    </template>
  </p>
</template>

<style scoped>
.links {
  flex-wrap: wrap;
  gap: 2px 16px;
}
</style>
