<script setup lang="ts">
import { useTitle } from '@vueuse/core'
import { computed, watch } from 'vue'
import { RouterView, useRoute, useRouter } from 'vue-router'
import AppHeader from '@/components/AppHeader.vue'
import EmptyState from '@/components/EmptyState.vue'
import NoticeArea from '@/components/NoticeArea.vue'
import { useNotifications } from '@/features/doctor/notifications'
import RunDetails from '@/features/runs/RunDetails.vue'
import RunList from '@/features/runs/RunList.vue'
import WelcomePage from '@/features/runs/WelcomePage.vue'
import { TOOLS, VIEWS } from '@/router'
import { useServer } from '@/state/server'
import { useTags } from '@/state/tags'

const WITHOUT_RUNS = ['doctor', 'hardware', 'profile', 'debug', 'accuracy', 'shaders']
const GRADIENTS = { 'accuracy.view': 'gradients' }

const server = useServer()
const route = useRoute()
useNotifications()
const tool = computed(() => TOOLS.find(({ path }) => path === route.path)?.name)

// A folder without series opens on what it has.
const [router, tags] = [useRouter(), useTags()]
watch(
  () => route.redirectedFrom && server.isSearched && !tags.isLoading,
  (isSettled) => {
    if (!isSettled || VIEWS.some(({ kind }) => tags.of(kind).length)) return
    const runs = [...server.runs.values()]
    const { dump_count, profile_count, gradient_table_count } = server.status!
    const present = {
      '/debug': dump_count,
      '/profile': profile_count,
      '/explain': runs.some((run) => run.has_explanations),
      '/landscape': runs.some((run) => run.has_landscapes),
      '/shaders': runs.some((run) => run.has_shaders),
      '/graph': runs.some((run) => run.has_graph),
    }
    const path = Object.entries(present).find(([, isThere]) => isThere)?.[0]
    if (path) void router.replace({ path, query: route.query })
    else if (gradient_table_count)
      void router.replace({ path: '/accuracy', query: { ...route.query, ...GRADIENTS } })
  },
)
useTitle(() =>
  [server.status?.base_dir.split('/').pop(), 'MindInsight'].filter(Boolean).join(' · '),
)
</script>

<template>
  <div class="app">
    <AppHeader />
    <NoticeArea />
    <div v-if="server.runs.size || WITHOUT_RUNS.includes(tool ?? '')" class="body">
      <RunList v-if="!tool" />
      <main><RouterView /></main>
      <RunDetails />
    </div>
    <main v-else>
      <WelcomePage v-if="server.status && server.isSearched" :status="server.status" />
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
