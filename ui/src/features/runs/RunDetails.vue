<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import DiagnosticList from '@/components/DiagnosticList.vue'
import PendingState from '@/components/PendingState.vue'
import ModalDialog from '@/components/ModalDialog.vue'
import RunFindings from '@/features/doctor/RunFindings.vue'
import { formatBytes, formatCount, formatTime } from '@/lib/format'
import { textParameter } from '@/state/address'
import { useServer } from '@/state/server'
import AnnotationEditor from './AnnotationEditor.vue'
import RunOrigin from './RunOrigin.vue'
import { useRunDetails } from './useRunDetails'

const server = useServer()
const name = textParameter('details')
const run = computed(() => server.runs.get(name.value))

const { details, error } = useRunDetails(() => run.value?.name)
const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value))
</script>

<template>
  <ModalDialog v-if="run" :title="run.name" sheet @close="name = ''">
    <PendingState v-if="error || !details" :error />
    <template v-else>
      <AnnotationEditor :key="run.name" :runs="[run.name]" />
      <dl class="pairs">
        <dt>{{ $t('runs.folder') }}</dt>
        <dd>{{ details.path }}</dd>
        <dt>{{ $t('runs.began') }}</dt>
        <dd>{{ formatTime(run.created) }}</dd>
        <dt>{{ $t('runs.lastWrite') }}</dt>
        <dd>{{ formatTime(run.modified) }}</dd>
        <template v-if="details.mindspore_versions.length">
          <dt>{{ $t('runs.writtenBy') }}</dt>
          <dd>MindSpore {{ details.mindspore_versions.join(', ') }}</dd>
        </template>
      </dl>
      <RouterLink
        v-if="run.has_graph"
        class="link"
        :to="{ path: '/graph', query: { 'graph.run': run.name } }"
      >
        {{ $t('graph.show') }}
      </RouterLink>
      <RunFindings :run="run.name" />
      <section class="stack">
        <h3>{{ $t('runs.diagnostics') }}</h3>
        <DiagnosticList
          v-if="details.diagnostics.length"
          :diagnostics="details.diagnostics"
          :folder="details.path"
        />
        <p v-else class="muted">{{ $t(run.is_loaded ? 'runs.noProblems' : 'common.loading') }}</p>
      </section>
      <section v-if="Object.keys(details.hyperparameters).length" class="stack">
        <h3>{{ $t('runs.hyperparameters') }}</h3>
        <dl class="pairs">
          <template v-for="(value, key) in details.hyperparameters" :key>
            <dt>{{ key }}</dt>
            <dd>{{ asText(value) }}</dd>
          </template>
        </dl>
      </section>
      <RunOrigin v-if="Object.keys(details.origin).length" :origin="details.origin" />
      <section v-if="Object.keys(details.without_view).length" class="stack">
        <h3>{{ $t('runs.withoutView') }}</h3>
        <dl class="pairs">
          <template v-for="(count, key) in details.without_view" :key>
            <dt>{{ key }}</dt>
            <dd>{{ formatCount(count) }}</dd>
          </template>
        </dl>
      </section>
      <section class="stack">
        <h3>{{ $t('runs.files') }}</h3>
        <p v-for="file in details.files" :key="file.name">
          <code>{{ file.name }}</code>
          <span class="about muted">{{ file.format }} · {{ formatBytes(file.size) }}</span>
        </p>
      </section>
    </template>
  </ModalDialog>
</template>

<style scoped>
section.stack {
  gap: 6px;
}
.about {
  display: block;
  font-size: 12px;
}
</style>
