<script setup lang="ts" generic="T extends string">
/** The views of a tab. `names` is the key of the messages that name them. */
import { RouterLink, type RouteLocationRaw } from 'vue-router'

defineProps<{
  views: readonly T[]
  current: T
  to: (view: T) => RouteLocationRaw
  names: string
}>()
</script>

<template>
  <nav class="segments" :aria-label="$t('profile.views')">
    <RouterLink v-for="one in views" :key="one" v-slot="{ href, navigate }" custom :to="to(one)">
      <a
        class="segment row"
        :href
        :aria-current="one === current ? 'page' : undefined"
        :data-state="one === current ? 'checked' : undefined"
        @click="navigate"
      >
        {{ $t(`${names}.${one}`) }}
      </a>
    </RouterLink>
  </nav>
</template>

<style scoped>
a {
  text-decoration: none;
}
</style>
