<script setup lang="ts">
import { Check, Languages, Link, Moon, Search, Sun, TriangleAlert, Unplug } from '@lucide/vue'
import { onKeyStroke, useClipboard } from '@vueuse/core'
import { computed, defineAsyncComponent, ref } from 'vue'
import { RouterLink } from 'vue-router'
import { useTabs } from '@/features/navigation/useTabs'
import SavedViews from '@/features/runs/SavedViews.vue'
import { formatBytes, formatCount } from '@/lib/format'
import { useAddress } from '@/state/address'
import { useAppearance } from '@/state/appearance'
import { useServer } from '@/state/server'
import { useTags } from '@/state/tags'
import DiagnosticList from './DiagnosticList.vue'
import IconButton from './IconButton.vue'
import PopoverPanel from './PopoverPanel.vue'

const server = useServer()
const address = useAddress()
const appearance = useAppearance()
const tags = useTags()
const { copy, copied } = useClipboard({ legacy: true })
const { views: tabs, tools } = useTabs()

const CommandPalette = defineAsyncComponent(
  () => import('@/features/navigation/CommandPalette.vue'),
)
const showsPalette = ref(false)
onKeyStroke(
  (event) => event.key === 'k' && (event.ctrlKey || event.metaKey),
  (event) => {
    event.preventDefault()
    showsPalette.value = !showsPalette.value
  },
)

const progress = computed(() => server.status?.progress)

async function copyLink() {
  await address.flush()
  await copy(location.href)
}
</script>

<template>
  <header class="row">
    <h1 class="row">
      <svg viewBox="0 0 24 24" width="22" height="22" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M5 6c1 6 2.5 9 5 10l2-7 2 8h5" />
      </svg>
      <span>MindInsight</span>
    </h1>
    <nav class="row">
      <RouterLink
        v-for="{ kind, path, icon } in tabs"
        :key="kind"
        class="row"
        :to="{ path, query: address.query }"
      >
        <component :is="icon" />
        {{ $t(`tabs.${kind}`) }}
        <span v-if="tags.of(kind).length || !tags.isLoading" class="count figure">{{
          formatCount(tags.of(kind).length)
        }}</span>
      </RouterLink>
      <span class="divider" />
      <RouterLink
        v-for="{ name, path, icon } in tools"
        :key="name"
        class="row"
        :to="{ path, query: address.query }"
      >
        <component :is="icon" />
        {{ $t(`tabs.${name}`) }}
      </RouterLink>
    </nav>
    <span class="grow" />
    <span v-if="server.error" class="chip danger" role="alert"><Unplug />{{ server.error }}</span>
    <span v-else-if="progress" class="row muted figure" role="status">
      <progress :value="progress.bytes_done" :max="progress.bytes" />
      {{
        $t('status.indexing', [
          formatCount(progress.runs_done),
          formatCount(progress.runs),
          formatBytes(progress.bytes),
        ])
      }}
    </span>
    <PopoverPanel v-if="server.status?.diagnostics.length" :title="$t('runs.diagnostics')">
      <template #trigger>
        <button class="chip warning">
          <TriangleAlert />{{ $t('runs.problems', server.status.diagnostics.length) }}
        </button>
      </template>
      <DiagnosticList :diagnostics="server.status.diagnostics" />
    </PopoverPanel>
    <IconButton :icon="Search" :label="$t('palette.open')" @click="showsPalette = true" />
    <CommandPalette v-if="showsPalette" @close="showsPalette = false" />
    <SavedViews
      v-if="server.runs.size || server.status?.profile_count || server.status?.dump_count"
    />
    <IconButton
      :icon="copied ? Check : Link"
      :label="$t(copied ? 'header.copied' : 'header.copyLink')"
      @click="copyLink"
    />
    <IconButton
      :icon="Languages"
      :label="$t('header.language')"
      @click="appearance.isChinese = !appearance.isChinese"
    />
    <IconButton
      :icon="appearance.isDark ? Sun : Moon"
      :label="$t(appearance.isDark ? 'header.light' : 'header.dark')"
      @click="appearance.isDark = !appearance.isDark"
    />
  </header>
</template>

<style scoped>
header {
  flex: none;
  height: 44px;
  padding-right: 12px;
  border-bottom: 1px solid var(--border);
  background: var(--surface);
}
h1 {
  flex: none;
  width: 246px;
  padding-left: 14px;
  font-size: 15px;
  font-weight: 650;
  letter-spacing: -0.01em;
}
h1 rect {
  fill: #3b5bdb;
}
h1 path {
  fill: none;
  stroke: white;
  stroke-linecap: round;
  stroke-linejoin: round;
  stroke-width: 2;
}
nav {
  align-self: stretch;
  gap: 0;
  overflow: auto hidden;
}
nav a {
  flex: none;
  gap: 6px;
  height: 100%;
  padding: 0 12px;
  color: var(--muted);
  font-weight: 500;
  text-decoration: none;
}
nav a:hover {
  color: var(--text);
}
nav a[aria-current] {
  box-shadow: inset 0 -2px var(--accent);
  color: var(--accent);
}
.count {
  font-size: 11px;
  font-weight: 400;
}
.divider {
  flex: none;
  height: 18px;
  margin: 0 4px;
  border-left: 1px solid var(--border);
}
progress {
  width: 70px;
}
/* With many tabs, first their icons give way, and then the product's name. */
@media (width < 1900px) {
  nav:has(a:nth-of-type(13)) svg {
    display: none;
  }
}
@media (width < 1700px) {
  nav:has(a:nth-of-type(10)) a {
    padding: 0 8px;
  }
  nav:has(a:nth-of-type(10)) svg {
    display: none;
  }
}
@media (width < 1560px) {
  header:has(nav a:nth-of-type(13)) h1 {
    width: 40px;
    overflow: hidden;
  }
  h1 svg {
    flex: none;
  }
}
@media (width < 1400px) {
  nav:has(a:nth-of-type(8)) a {
    padding: 0 8px;
  }
  nav:has(a:nth-of-type(9)) svg {
    display: none;
  }
}
@media (width < 1340px) {
  nav:has(a:nth-of-type(15)) a {
    padding: 0 5px;
  }
}
</style>
