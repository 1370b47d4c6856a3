<script setup lang="ts">
/** Above the charts: the gravest story of one run, and the names of the others that have one. */
import { ChevronDown, ChevronRight, ChevronUp } from '@lucide/vue'
import { useStorage } from '@vueuse/core'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { useLinks } from '@/api/useLinks'
import IconButton from '@/components/IconButton.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import { claimTitle, ruleTitle, SIGNS, TONES } from '@/lib/findings'
import { storage } from '@/lib/storage'
import { textParameter, useAddress } from '@/state/address'
import { useFindings } from '@/state/findings'
import { useNotebook } from '@/state/notebook'

const NAMED_RUNS = 3

const [findings, notebook, address] = [useFindings(), useNotebook(), useAddress()]
const target = useLinks()
const isFolded = useStorage('mindinsight.findingsFolded', false, storage, { writeDefaults: false })
const chosen = textParameter('story')

const named = computed(() => findings.troubled.slice(0, NAMED_RUNS))
const shown = computed(() => named.value.find(({ run }) => run === chosen.value) ?? named.value[0])
const claims = computed(() => shown.value.stories[0].claims)
</script>

<template>
  <section v-if="shown" class="findings" :aria-label="$t('findings.title')">
    <header class="row">
      <button
        v-for="{ run, stories } in named"
        :key="run"
        class="row run"
        :aria-pressed="run === shown.run && !isFolded"
        @click="[chosen, isFolded] = [run, false]"
      >
        <RunSwatch :run />
        <b class="clipped">{{ notebook.labelOf(run) }}</b>
        <span class="chip" :class="TONES[stories[0].severity]">
          <component :is="SIGNS[stories[0].severity]" />{{ ruleTitle(stories[0].rule) }}
        </span>
      </button>
      <span v-if="findings.troubled.length > named.length" class="muted figure">
        {{ $t('common.more', [findings.troubled.length - named.length]) }}
      </span>
      <span class="grow" />
      <RouterLink class="link" :to="{ path: '/doctor', query: address.query }">
        {{ $t('doctor.all') }}
      </RouterLink>
      <IconButton
        :icon="isFolded ? ChevronDown : ChevronUp"
        :label="$t(isFolded ? 'doctor.unfold' : 'doctor.fold')"
        @click="isFolded = !isFolded"
      />
    </header>
    <ol v-if="!isFolded">
      <li v-for="(claim, index) in claims" :key="index">
        <ChevronRight v-if="index" class="muted" />
        <RouterLink :to="target(claim.link)" :title="`${claim.message}\n${claim.advice}`">
          <span v-if="claims.length > 1" class="muted line">
            {{ $t(`relations.${claim.relation ?? 'first'}`) }}
          </span>
          <b class="clipped line" :class="claim.severity">{{ claimTitle(claim) }}</b>
          <span lang="en" class="message">{{ claim.message }}</span>
        </RouterLink>
      </li>
    </ol>
  </section>
</template>

<style scoped>
.findings {
  flex: none;
  padding: 4px 10px;
  border-bottom: 1px solid var(--border);
  background: var(--surface);
}
header.row {
  gap: 6px;
}
.run.row {
  gap: 6px;
  height: 26px;
  padding: 0 6px;
  border-radius: 6px;
}
.run:is(:hover, [aria-pressed='true']:not(:only-of-type)) {
  background: var(--hover);
}
b {
  font-weight: 600;
}
b.warning {
  color: var(--warning);
}
ol {
  display: flex;
  margin: 0;
  padding: 2px 0;
  overflow-x: auto;
  list-style: none;
}
li {
  display: flex;
  flex: 1 0 160px;
  align-items: center;
  min-width: 0;
  max-width: 620px;
}
li > a {
  flex: 1;
  align-self: stretch;
  min-width: 0;
  padding: 3px 6px;
  border-radius: 6px;
  color: inherit;
  line-height: 1.35;
  font-size: 12px;
  text-decoration: none;
}
li > a:hover {
  background: var(--hover);
}
.line {
  display: block;
}
.message {
  display: -webkit-box;
  overflow: hidden;
  overflow-wrap: anywhere;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 3;
}
</style>
