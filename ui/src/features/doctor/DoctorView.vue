<script setup lang="ts">
/** The accounts of all runs, profiles and dumps, the gravest first. */
import { Bell, BellOff, SlidersHorizontal } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import DiagnosticList from '@/components/DiagnosticList.vue'
import EmptyState from '@/components/EmptyState.vue'
import PanelPage from '@/components/PanelPage.vue'
import RunSwatch from '@/components/RunSwatch.vue'
import SearchInput from '@/components/SearchInput.vue'
import { claimsOf } from '@/lib/findings'
import { formatCount } from '@/lib/format'
import { matcher } from '@/lib/names'
import { flagParameter, textParameter } from '@/state/address'
import { useNotebook } from '@/state/notebook'
import { useServer } from '@/state/server'
import AccountBody from './AccountBody.vue'
import ClaimActions from './ClaimActions.vue'
import { headlineOfCoverage } from './coverage'
import CoverageNotes from './CoverageNotes.vue'
import FindingTally from './FindingTally.vue'
import { useNotifications } from './notifications'
import ReportButton from './ReportButton.vue'
import RuleSettings from './RuleSettings.vue'
import { useDiagnosis } from './useDiagnosis'

const AT_ONCE = 30

const { t } = useI18n()
const [server, notebook, notifications] = [useServer(), useNotebook(), useNotifications()]
const [query, details] = [textParameter('doctor.search'), textParameter('details')]
const showsSettings = flagParameter('doctor.settings')
const { data, error } = useDiagnosis(() => null, true)
const limit = ref(AT_ONCE)

const accounts = computed(() => {
  const matches = matcher(query.value)
  return (data.value?.accounts ?? []).filter(
    (one) =>
      matches(one.run) || claimsOf(one).some(({ rule, message }) => matches(`${rule} ${message}`)),
  )
})
const isDone = computed(() => data.value?.is_complete && server.isSearched)
const progress = computed(() => {
  if (!data.value) return ''
  const { examined, count, coverage } = data.value
  if (!isDone.value) return t('doctor.examining', [examined, count].map(formatCount))
  const key = coverage.examined < coverage.total ? 'doctor.examinedSome' : 'doctor.examined'
  return t(key, [coverage.examined, coverage.total].map(formatCount))
})
const emptyTitle = computed(() => {
  if (!data.value || !isDone.value) return t('common.loading')
  return t(data.value.accounts.length ? 'doctor.noMatch' : headlineOfCoverage(data.value.coverage))
})
</script>

<template>
  <div class="toolbar row">
    <SearchInput v-model="query" :label="$t('doctor.search')" />
    <FindingTally :accounts />
    <span v-if="data" class="muted figure" role="status">
      {{ progress }}
    </span>
    <span class="grow" />
    <button
      class="button"
      :aria-pressed="notifications.isOn"
      :disabled="notifications.isRefused"
      :title="$t(notifications.isRefused ? 'doctor.notifyRefused' : 'doctor.notifyHelp')"
      @click="notifications.toggle"
    >
      <component :is="notifications.isOn ? Bell : BellOff" />{{ $t('doctor.notify') }}
    </button>
    <button class="button" @click="showsSettings = true">
      <SlidersHorizontal />{{ $t('doctor.rules') }}
    </button>
    <ReportButton :contents="() => ({})">{{ $t('doctor.report') }}</ReportButton>
  </div>
  <PanelPage :is-loading="!data" :error>
    <template v-if="data">
      <section
        v-for="account in accounts.slice(0, limit)"
        :key="account.run"
        class="card"
        :aria-label="account.run"
      >
        <h2 class="row">
          <template v-if="server.runs.has(account.run)">
            <RunSwatch :run="account.run" />
            <button class="clipped" :title="$t('runs.details')" @click="details = account.run">
              {{ notebook.labelOf(account.run) }}
            </button>
          </template>
          <span v-else class="clipped">{{ account.run }}</span>
        </h2>
        <AccountBody v-slot="given" :account><ClaimActions v-bind="given" /></AccountBody>
      </section>
      <button v-if="accounts.length > limit" class="link" @click="limit += AT_ONCE">
        {{ $t('common.more', [formatCount(accounts.length - limit)]) }}
      </button>
      <EmptyState v-if="!accounts.length" class="headline" :title="emptyTitle" :busy="!isDone" />
      <CoverageNotes :coverage="data.coverage">
        <template #nameLoss>
          <button class="link" @click="showsSettings = true">{{ $t('doctor.nameTag') }}</button>
        </template>
      </CoverageNotes>
      <DiagnosticList
        v-if="data.diagnostics.length"
        :diagnostics="data.diagnostics"
        :folder="server.status?.base_dir"
      />
    </template>
  </PanelPage>
  <RuleSettings v-if="showsSettings" @close="showsSettings = false" />
</template>

<style scoped>
.headline {
  flex: none;
}
.search {
  width: 240px;
}
h2 {
  padding: 9px 14px;
  border-bottom: 1px solid var(--grid);
  font-size: 14px;
}
h2 button:hover {
  text-decoration: underline;
}
</style>
