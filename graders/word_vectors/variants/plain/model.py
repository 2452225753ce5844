# A student-style right solution: dense lists, and one example for each step of BOW.
import numpy as np
import torch
import torch.nn as nn
from torch.autograd import Variable


class Model:
    def __init__(self, args, vocab, pos_data, neg_data):
        self.algo = args.algo
        self.embeddings_dict = {}
        if self.algo == "GLOVE":
            self.load_glove(args.emb_file)
        self.vocab = vocab
        self.pos_sentences = pos_data
        self.neg_sentences = neg_data
        self.lr = args.lr
        self.embed_size = args.embed_size
        self.dataset = []
        self.labels = []
        self.sentences = []
        input_size = args.embed_size if self.algo == "GLOVE" else len(vocab)
        self.model = nn.Sequential(
            nn.Linear(input_size, args.hidden_size),
            nn.ReLU(),
            nn.Linear(args.hidden_size, 2),
            nn.LogSoftmax(dim=1),
        )

    def load_dataset(self):
        for label, sentences in enumerate([self.pos_sentences, self.neg_sentences]):
            for sentence in sentences:
                tokens = []
                for word in sentence:
                    if word in self.vocab:
                        tokens.append(word if self.algo == "GLOVE" else self.vocab[word][0])
                self.dataset.append(self.sentence2vec(tokens, self.vocab))
                self.labels.append(label)
                self.sentences.append(sentence)
        order = np.random.permutation(len(self.dataset))
        self.dataset = [self.dataset[i] for i in order]
        self.labels = [self.labels[i] for i in order]
        self.sentences = [self.sentences[i] for i in order]
        size = len(self.dataset) // 10
        self.train_data = self.dataset[size:]
        self.train_label = self.labels[size:]
        self.valid_data = self.dataset[:size]
        self.valid_label = self.labels[:size]

    def rightness(self, predictions, labels):
        guesses = torch.max(predictions.data, 1)[1]
        return guesses.eq(labels.data.view_as(guesses)).sum(), len(labels)

    def sentence2vec(self, sentence, dictionary):
        if self.algo == "GLOVE":
            total = [0.0] * self.embed_size
            for word in sentence:
                if word in self.embeddings_dict:
                    for i in range(self.embed_size):
                        total[i] += self.embeddings_dict[word][i]
        else:
            total = [0] * len(dictionary)
            for word_id in sentence:
                total[word_id] += 1
        return [x / len(sentence) for x in total]

    def load_glove(self, path):
        with open(path, encoding="utf-8") as f:
            for line in f:
                parts = line.split()
                self.embeddings_dict[parts[0]] = [float(x) for x in parts[1:]]

    def fine_tune(self):
        words = [word for word in self.vocab if word in self.embeddings_dict]
        index = {word: i for i, word in enumerate(words)}
        table = nn.Parameter(torch.tensor([self.embeddings_dict[word] for word in words]))
        optimizer = torch.optim.Adam([table] + list(self.model.parameters()), lr=self.lr)
        sentences = self.sentences[len(self.valid_data) :]
        for epoch in range(8):
            for start in range(0, len(sentences), 50):
                batch = [[index[w] for w in s if w in index] for s in sentences[start : start + 50]]
                rows = table[sum(batch, [])].split([len(ids) for ids in batch])
                x = torch.stack([each.sum(0) / max(1, len(each)) for each in rows])
                loss = nn.NLLLoss()(self.model(x), torch.LongTensor(self.train_label[start : start + 50]))
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            print("Epoch", epoch, "loss", loss.item())
        for word in words:
            self.embeddings_dict[word] = table[index[word]].tolist()

    def training(self):
        if self.algo == "GLOVE":
            self.fine_tune()
            return
        cost = nn.NLLLoss()
        optimizer = torch.optim.Adam(self.model.parameters(), lr=8 * self.lr)
        for epoch in range(2):
            losses = []
            for x, y in zip(self.train_data, self.train_label, strict=True):
                x = Variable(torch.FloatTensor(x).view(1, -1))
                y = Variable(torch.LongTensor([y]))
                optimizer.zero_grad()
                loss = cost(self.model(x), y)
                loss.backward()
                optimizer.step()
                losses.append(loss.item())
            optimizer.param_groups[0]["lr"] /= 5
            correct = 0
            for x, y in zip(self.valid_data, self.valid_label, strict=True):
                output = self.model(torch.FloatTensor(x).view(1, -1))
                correct += self.rightness(output, torch.LongTensor([y]))[0].item()
            print("Epoch", epoch, "loss", np.mean(losses), "accuracy", correct / len(self.valid_data))
