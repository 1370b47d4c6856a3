<script setup lang="ts">
/** For a folder without runs: what was looked for, and the lines that record it. */
import { computed } from 'vue'
import { I18nT } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api/client'
import CodeBlock from '@/components/CodeBlock.vue'
import DiagnosticList from '@/components/DiagnosticList.vue'

const props = defineProps<{ status: Schemas['Status'] }>()

const folder = computed(() => JSON.stringify(`${props.status.base_dir}/first`))
const examples = computed(() => ({
  mindspore: `import mindinsight as mi

model.train(5, data, callbacks=[mi.SummaryCollector(${folder.value})])`,
  pytorch: `from mindinsight import SummaryWriter  # or keep TensorBoard's own

writer = SummaryWriter(${folder.value})
writer.add_scalar("loss", 0.31, global_step=1)`,
  anything: `import mindinsight as mi

with mi.SummaryRecord(${folder.value}) as record:
    for step in range(100):
        record.add_value("scalar", "loss", 1 / (step + 1))
        record.record(step)`,
  demo: 'mindinsight demo --port 8081',
}))
</script>

<template>
  <div class="welcome">
    <article class="stack">
      <h2>{{ $t('welcome.title') }}</h2>
      <I18nT
        :keypath="status.base_dir_exists ? 'welcome.searched' : 'welcome.missing'"
        :plural="status.folders_searched"
        tag="p"
        class="muted"
        scope="global"
      >
        <template #folder
          ><code>{{ status.base_dir }}</code></template
        >
        <template #count>{{ status.folders_searched }}</template>
        <template #mindspore
          ><code>{{ status.patterns[0] }}</code></template
        >
        <template #tensorboard
          ><code>{{ status.patterns[1] }}</code></template
        >
      </I18nT>
      <p class="muted">{{ $t('welcome.models') }}</p>
      <RouterLink v-if="status.profile_count" class="link" to="/profile">
        {{ $t('welcome.profiles', status.profile_count) }}
      </RouterLink>
      <RouterLink v-if="status.dump_count" class="link" to="/debug">
        {{ $t('welcome.dumps', status.dump_count) }}
      </RouterLink>
      <DiagnosticList v-if="status.base_dir_exists" :diagnostics="status.diagnostics" />
      <template v-for="(code, name) in examples" :key="name">
        <h3>{{ $t(`welcome.${name}`) }}</h3>
        <CodeBlock :code />
      </template>
    </article>
  </div>
</template>

<style scoped>
.welcome {
  padding: 6vh 24px 24px;
  overflow: auto;
}
article {
  max-width: 720px;
  margin: auto;
}
h2 {
  font-size: 22px;
  letter-spacing: -0.01em;
}
h3 {
  margin-top: 10px;
}
p {
  font-size: 14px;
  line-height: 1.65;
}
p code {
  color: var(--text);
  overflow-wrap: anywhere;
}
</style>
