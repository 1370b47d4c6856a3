<script setup lang="ts">
import { useTitle } from '@vueuse/core'
import { computed, watch } from 'vue'
import { RouterView, useRoute, useRouter } from 'vue-router'
import AppHeader from '@/components/AppHeader.vue'
import EmptyState from '@/components/EmptyState.vue'
import RunDetails from '@/features/runs/RunDetails.vue'
import RunList from '@/features/runs/RunList.vue'
import WelcomePage from '@/features/runs/WelcomePage.vue'
import { TOOLS, VIEWS } from '@/router'
import { useServer } from '@/state/server'
import { useTags } from '@/state/tags'

const server = useServer()
const route = useRoute()
const tool = computed(() => TOOLS.find(({ path }) => path === route.path)?.name)

// A folder that holds only models opens on their graphs.
const [router, tags] = [useRouter(), useTags()]
watch(
  () => route.redirectedFrom && server.status?.is_loading === false && !tags.isLoading,
  (isSettled) => {
    const hasSeries = VIEWS.some(({ kind }) => tags.of(kind).length)
    if (isSettled && !hasSeries && [...server.runs.values()].some((run) => run.has_graph))
      void router.replace({ path: '/graph', query: route.query })
  },
)
useTitle(() =>
  [server.status?.base_dir.split('/').pop(), 'MindInsight'].filter(Boolean).join(' · '),
)
</script>

<template>
  <div class="app">
    <AppHeader />
    <div v-if="server.runs.size || tool === 'hardware'" class="body">
      <RunList v-if="!tool" />
      <main><RouterView /></main>
      <RunDetails />
    </div>
    <main v-else>
      <WelcomePage v-if="server.status && !server.status.is_loading" :status="server.status" />
      <EmptyState v-else :title="server.error ?? $t('status.searching')" :busy="!server.error" />
    </main>
  </div>
</template>

<style scoped>
.app,
main {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  height: 100%;
  min-height: 0;
}
.body {
  display: flex;
  flex: 1;
  min-height: 0;
}
</style>
