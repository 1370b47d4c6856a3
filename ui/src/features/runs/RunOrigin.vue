<script setup lang="ts">
/** What it takes to run a training again. */
import { computed } from 'vue'
import CodeBlock from '@/components/CodeBlock.vue'

const props = defineProps<{ origin: Record<string, unknown> }>()

const part = (name: string) => Object(props.origin[name] ?? {}) as Record<string, unknown>
const git = computed(() => part('git'))
const packages = computed(() => Object.entries(part('packages')).map((pair) => pair.join(' ')))
const FACTS = ['folder', 'seed', 'host', 'platform', 'python']
</script>

<template>
  <section class="stack">
    <h3>{{ $t('origin.title') }}</h3>
    <CodeBlock v-if="origin.command" :code="String(origin.command)" />
    <dl class="pairs">
      <template v-for="name in FACTS.filter((fact) => fact in origin)" :key="name">
        <dt>{{ $t(`origin.${name}`) }}</dt>
        <dd>{{ origin[name] }}</dd>
      </template>
      <template v-if="git.commit">
        <dt>{{ $t('origin.commit') }}</dt>
        <dd>
          <code>{{ git.commit }}</code>
          <span class="row">
            {{ git.branch }}
            <span v-if="git.dirty" class="chip warning">{{ $t('origin.dirty') }}</span>
          </span>
        </dd>
      </template>
      <dt>{{ $t('origin.packages') }}</dt>
      <dd>{{ packages.join(', ') }}</dd>
    </dl>
  </section>
</template>

<style scoped>
section.stack {
  gap: 6px;
}
</style>
